"""The ParlaMint corpora of parliamentary debates."""
