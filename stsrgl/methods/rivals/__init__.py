"""The methods that the paper compares with, and those of the book."""
