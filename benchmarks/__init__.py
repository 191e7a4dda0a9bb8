"""Every timing and score in the docs. Run each module from the repository's root, with `python -m`."""
