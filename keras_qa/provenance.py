"""Where a result comes from: the command, the code and the machine."""

import importlib.metadata
import pathlib
import platform
import re
import shlex
import shutil
import subprocess
import sys

from pydantic import BaseModel

from keras_qa.runtime import usable_cores

CPU_INFO = pathlib.Path("/proc/cpuinfo")
ROOT = pathlib.Path(__file__).parents[1]
BFLOAT16_FLAG = "avx512_bf16"


class Provenance(BaseModel):
    command: str  # one that does the same
    commit: str  # or the package's version, outside a checkout
    hardware: str


def made_here(*arguments: str) -> Provenance:
    return Provenance(command=shlex.join(["keras-qa", *arguments]), commit=_commit(), hardware=this_machine())


def without_folders(path: object) -> str:
    """A record may be shared, and says nothing of this machine's paths."""
    return pathlib.PurePath(str(path)).name


def this_machine() -> str:
    name = re.search(r"model name\s*: (.*)", _cpu_info())
    cores = usable_cores()
    parts = [f"{cores} core{'s' * (cores > 1)} of {name[1] if name else platform.machine()}"]
    parts += ["with bfloat16"] * cpu_has_bfloat16()
    if tensorflow := sys.modules.get("tensorflow"):
        details = map(tensorflow.config.experimental.get_device_details, tensorflow.config.get_visible_devices("GPU"))
        parts += [f"+ {gpu.get('device_name', 'GPU')}" for gpu in details]
    return " ".join(parts)


def cpu_has_bfloat16() -> bool:
    return BFLOAT16_FLAG in _cpu_info()


def _cpu_info() -> str:
    return CPU_INFO.read_text() if CPU_INFO.exists() else ""


def _commit() -> str:
    if (ROOT / ".git").exists() and (git := shutil.which("git")):
        described = [git, "-C", str(ROOT), "describe", "--always", "--dirty", "--exclude=*"]
        if commit := subprocess.run(described, capture_output=True, text=True).stdout.strip():
            return commit
    return next((found.version for found in importlib.metadata.distributions(name="keras-qa")), "unknown")
