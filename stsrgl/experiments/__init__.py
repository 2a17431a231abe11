"""Hide readings, fit, and score."""
