"""Parschan's (2026) analysis of a sweep, and what it leaves out."""
