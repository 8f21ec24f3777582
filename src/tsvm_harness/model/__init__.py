"""What users save and apply."""
