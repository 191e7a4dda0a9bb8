"""Questions about files and folders, for a local model or a server alike. Nothing here needs TensorFlow."""
