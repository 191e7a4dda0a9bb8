"""The SavedModel, its self-check and its versions."""
