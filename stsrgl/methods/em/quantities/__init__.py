"""What each sensor measures, and the columns that the linear model gets in its place."""
