"""Whether a candidate may stand in for its source."""
