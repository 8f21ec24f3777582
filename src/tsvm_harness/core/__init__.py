"""The types that every layer shares, errors and notices."""
