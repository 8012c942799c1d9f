"""Which jobs are due, the warm process that runs them, and what the terminal shows."""
