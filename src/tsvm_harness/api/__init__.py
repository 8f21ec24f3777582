"""Tables in, results out: fit, predict and suggest."""
