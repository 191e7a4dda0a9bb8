"""The same work in PyTorch and transformers. Nothing here imports keras-qa, and it runs in an environment of its own."""
