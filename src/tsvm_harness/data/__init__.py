"""Reading, writing and naming data."""
