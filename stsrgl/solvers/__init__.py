"""Arrays in, arrays out: one file per block of the model and per outer loop."""
