"""The one list of a study's steps, and the jobs that follow from it. Imports nothing heavy."""
