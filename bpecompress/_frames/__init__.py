"""Frames: headers, checksums, the index, levels and threads. They know nothing of files."""
