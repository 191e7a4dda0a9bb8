"""keras-qa through its commands, each beside its peer. `make bench` runs it."""
