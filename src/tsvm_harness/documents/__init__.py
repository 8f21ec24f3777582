"""A user's own files: fit, predict and suggest."""
