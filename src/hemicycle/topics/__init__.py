"""Manifesto topics: the coding scheme, coders, shares and RILE."""
