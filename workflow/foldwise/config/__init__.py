"""From a config to typed settings. Imports nothing heavy: every Snakemake call loads it."""
