"""Reads parity: finds its groups, mends them, and tells a reader whether that can be done."""
