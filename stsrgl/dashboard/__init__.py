"""Widgets, page state and background runs: the only code that imports Streamlit."""
