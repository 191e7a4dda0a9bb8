"""Searches over settings with KerasTuner. Each trial is an ordinary training run."""
