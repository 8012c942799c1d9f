"""From tables to figures and the page. Computes no statistics."""
