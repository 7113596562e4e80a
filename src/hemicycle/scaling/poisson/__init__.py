"""The model behind Wordfish: the log rate is alpha + psi + beta . theta."""
