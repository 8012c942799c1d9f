"""From out-of-fold predictions to scores, a verdict and explanations."""
