"""All that is computed by fitting one model: its search, final fit, curves and resamples."""
