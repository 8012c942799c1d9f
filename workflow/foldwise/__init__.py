"""Which regression model should I trust on this table, and how wrong will it be?"""
