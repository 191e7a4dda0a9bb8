"""The model that comes with the package."""

DEFAULT_MODEL = "minilm-squad2"
