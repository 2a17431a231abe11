"""The Data page: open a file, see how it was read, and see where the gaps are."""
