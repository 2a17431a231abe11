"""Boosted trees that learn, on hidden readings, what the linear fill misses."""
