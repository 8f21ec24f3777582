"""Thin scikit-learn classes."""
