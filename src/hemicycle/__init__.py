"""Measure where political texts stand."""
