"""The `keras-qa` command, and the run that chains its stages."""
