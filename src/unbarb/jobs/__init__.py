"""Rewrite or score whole files: one, a folder of them, or a folder on a Ray cluster."""
