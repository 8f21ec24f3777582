"""Selection rules: pure functions of stored scores, one module a rule."""
