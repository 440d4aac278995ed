"""From sentences to the probability of each category."""
