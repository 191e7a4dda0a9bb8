"""The same work in PyTorch and transformers. It runs in an environment of its own, without keras-qa."""
