"""Tables in: samples, files, the synthetic generator and damage."""
