"""Texts in, label probabilities out."""
