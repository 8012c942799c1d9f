"""Where a table comes from: paths, downloads, named and generated data."""
