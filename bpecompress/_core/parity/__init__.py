"""Reed-Solomon parity: the arithmetic, and the layout of its blocks."""
