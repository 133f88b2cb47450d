"""Open blocks, which grow by a piece at each flush: docs/format.md."""
