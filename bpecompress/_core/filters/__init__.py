"""Filters, which turn numbers and machine code into bytes that recur."""
