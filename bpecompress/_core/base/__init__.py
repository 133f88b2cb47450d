"""What every kernel needs: memory, cursors, bits, limits, logarithms and sorting."""
