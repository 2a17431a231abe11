"""The parts of the Graph learning page."""
