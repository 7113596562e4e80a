"""The published tests of the left-right scale."""
