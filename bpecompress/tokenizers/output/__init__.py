"""What is made of ids: templates, rows, offsets and text."""
