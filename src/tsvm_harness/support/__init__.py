"""Plumbing that knows nothing of SVMs."""
