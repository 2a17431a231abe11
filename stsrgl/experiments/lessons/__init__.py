"""The experiments behind the Learn page, one file per lesson."""
