"""What the rules and the command call: plan, check and run a study."""
