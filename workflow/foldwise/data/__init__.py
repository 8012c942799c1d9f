"""From a source to a typed, split table."""
