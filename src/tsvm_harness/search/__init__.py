"""Grids and the run folder."""
