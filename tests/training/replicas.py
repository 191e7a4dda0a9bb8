"""Runs `keras-qa` on several replicas: `devices|workers ARGUMENT...`. Workers need tests.isolation."""

import json
import os
import sys
import time
from pathlib import Path

from tests.helpers import start

ADDRESSES = ["127.0.0.1:24001", "127.0.0.1:24002"]


def on_two_devices(arguments):
    import tensorflow as tf

    from keras_qa.training.team import Team
    from pipeline.cli import app

    (cpu,) = tf.config.list_physical_devices("CPU")
    tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)
    Team.strategy = lambda _: tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
    app(arguments)


def workers(arguments):
    configs = [{"cluster": {"worker": ADDRESSES}, "task": {"type": "worker", "index": n}} for n in range(2)]
    return [start(*arguments, env=os.environ | {"TF_CONFIG": json.dumps(config)}) for config in configs]


def on_two_workers(arguments):
    """Kills one worker after the first checkpoint, and starts both again. Prints how the other three ended."""
    checkpoint = Path(arguments[arguments.index("--out") + 1]) / "checkpoint.safetensors"
    chief, other = workers([*arguments, "--set", "checkpoint_minutes=1e-9"])
    while not checkpoint.exists():
        assert chief.poll() is None, chief.stderr.read()
        time.sleep(0.01)
    other.kill()
    ends = [(*chief.communicate(), chief.returncode)]
    ends += [(*worker.communicate(), worker.returncode) for worker in workers(arguments)]
    print(json.dumps(ends))


if __name__ == "__main__":
    {"devices": on_two_devices, "workers": on_two_workers}[sys.argv[1]](sys.argv[2:])
