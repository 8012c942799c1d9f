"""What the rules and the command call: plan, check and run a study."""

import gc

# Importing pandas and scikit-learn makes many objects and no garbage. At the usual threshold the
# collector adds a tenth to every job's start-up, so scripts import this package first.
gc.set_threshold(200_000)
