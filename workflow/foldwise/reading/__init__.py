"""From bytes to a typed table: one path for training and for new rows."""
