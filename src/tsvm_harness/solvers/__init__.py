"""The solver contract, and one module for each solver."""
