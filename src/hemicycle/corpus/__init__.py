"""Texts with metadata: readers, writers, tokens."""
