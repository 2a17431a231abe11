"""Everything that a run can be written as, for the Results page and the command alike."""
