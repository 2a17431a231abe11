"""The evidence for each edge and arrow of a fitted model."""
