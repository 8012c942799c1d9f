"""The results folder: whole writes, formats, and what each job left there."""
