"""A file for each family in `config.catalog`, or a folder with `family.py`. Each has a `FAMILY`."""
