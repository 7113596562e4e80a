"""The linear classifier: words, their stance, their features and the weights."""
