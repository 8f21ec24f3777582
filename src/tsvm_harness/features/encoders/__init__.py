"""Pretrained sentence encoders: finding their files, running them, and keeping their vectors."""
