"""EM for the graphs: the E-step on the signal, the M-steps, and the loop over both."""
