"""The web app's analyses: the user's files, their scores, and how both are kept."""
