"""Reads `tokenizer.json` in its several layouts, and tiktoken's rank files."""
