"""The default boosting model: the average of a few unlike LightGBM fits.

Their errors differ, so an average beats the best of them, and one fit of each per fold serves
every subset at every number of rounds.
"""
