"""`keras-qa models`"""

import json

from keras_qa.command import Json


def models(as_json: Json = False) -> None:
    """List what --model takes by name."""
    from keras_qa.config.presets import PRESETS

    rows = [{"name": name, "kind": "preset", "summary": preset.summary} for name, preset in PRESETS.items()]
    print(json.dumps(rows, indent=2) if as_json else "\n".join(f"{row['name']:<16}{row['summary']}" for row in rows))
