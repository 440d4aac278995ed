"""Public data sets, pinned by URL and SHA-256, and their splits."""
