"""Grids, folds, executors and the run folder."""
