"""Where blocks are cut, and which filter each gets."""
