"""Rewrite toxic text as civil text with the same meaning."""
