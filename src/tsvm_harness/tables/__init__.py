"""Spreadsheets as people really save them, read row by row."""
