"""Citations, and sentences, that several methods share."""

BOOK = "Palomar, “Portfolio Optimization: Theory and Application”, section 5.2"
KALOFOLIAS = "Kalofolias, “How to Learn a Graph From Smooth Signals”, AISTATS, 2016"
GAPS = "Gaps are given the sensor's mean."
