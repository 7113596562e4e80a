"""Static word vectors that many languages share, and a small network over their sums."""
