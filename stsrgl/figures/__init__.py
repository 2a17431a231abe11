"""Plotly figures from results, for the pages, the report and notebooks."""
