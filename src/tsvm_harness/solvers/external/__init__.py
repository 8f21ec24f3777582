"""Adapters to outside programs, and the builds of those programs."""
