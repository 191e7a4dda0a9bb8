"""One self-contained HTML page that shows where models fail."""
