"""Build a model from speeches, theses and manifestos."""
