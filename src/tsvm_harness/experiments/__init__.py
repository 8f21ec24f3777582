"""The only code that sees hidden labels."""
