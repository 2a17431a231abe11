"""The Learn page's lessons. Each is one file: its experiment, its words and its figures."""
