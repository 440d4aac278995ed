"""From a toxic sentence to what stands in its place."""
