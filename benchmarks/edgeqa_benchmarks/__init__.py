"""Data sets, peers, timing and tables."""
