"""Folds, the class share, and the rules: pure functions of stored scores, one module a rule."""
