"""Spreadsheets as people really save them."""
