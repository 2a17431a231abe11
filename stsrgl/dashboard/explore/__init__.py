"""The controls of the Explore page."""
