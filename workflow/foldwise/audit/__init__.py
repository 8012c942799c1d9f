"""What a user should know about the training rows before trusting a score."""
