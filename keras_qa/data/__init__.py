"""Examples, file readers, word vectors, the TFRecord schema and training batches."""
