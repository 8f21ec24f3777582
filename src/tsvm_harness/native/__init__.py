"""Running native programs."""
