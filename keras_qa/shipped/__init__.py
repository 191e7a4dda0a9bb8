"""The model that comes with the package, and the scores that the presets reached."""

from pathlib import Path

DEFAULT_MODEL = "minilm-squad2"
PRESET_SCORES = Path(__file__).with_name("scores.json")  # `python -m benchmarks.tables` writes it
