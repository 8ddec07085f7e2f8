"""The index format, and search over it."""
