"""A finished model at work: new rows, a check for drift, and the export."""
