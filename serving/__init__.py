"""Serving an export over TF Serving's REST API."""

MODEL_NAME = "qa"
