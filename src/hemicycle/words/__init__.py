"""Counts, dictionaries, collocations, keyness and keywords in context, on the methods' tokens."""
