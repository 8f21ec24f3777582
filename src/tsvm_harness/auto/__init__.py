"""The search behind AutoS3VM and ``harness fit``."""
