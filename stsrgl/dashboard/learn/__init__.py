"""The Learn page: its menu, its layout, and one file per lesson."""
