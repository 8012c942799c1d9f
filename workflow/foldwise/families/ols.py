"""Ordinary least squares on polynomial terms."""

from foldwise.families.bases.linear import LeastSquares

FAMILY = LeastSquares
