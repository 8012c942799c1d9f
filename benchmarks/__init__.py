"""Speed, accuracy and calibration. Each module prints the tables that docs/ shows."""
