"""The only code that opens a user's data, and that writes tables."""
