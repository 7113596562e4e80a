"""Watching sources over time, and what sets a band of the spectrum apart."""
