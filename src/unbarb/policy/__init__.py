"""What a community wants: its file, its word lists, and the decision for each sentence."""
