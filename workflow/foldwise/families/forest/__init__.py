"""The random forest, and the kernel that searches it and the single tree."""
