"""Sentences, protected spans and edits, as pure functions."""
