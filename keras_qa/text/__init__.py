"""Tokenizers and windows, in TensorFlow ops that a stock TF Serving can run."""
