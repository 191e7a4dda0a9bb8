"""Scores, and fitting the calibration."""
