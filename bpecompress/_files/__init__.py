"""File objects, and the recovery of damaged files. They know nothing of the command line."""
