"""Gets the intact blocks out of a damaged file."""
