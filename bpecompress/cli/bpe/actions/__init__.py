"""What `bpe` can be asked to do, with a module for each action."""
