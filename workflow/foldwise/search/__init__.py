"""For these candidates and these training rows, what are the predictions on other rows?"""
