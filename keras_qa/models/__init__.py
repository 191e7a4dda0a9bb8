"""The architectures, one file a family. They run on any Keras back end."""
