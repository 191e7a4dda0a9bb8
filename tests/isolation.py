"""A network of loopback alone, for parts that listen on every interface or might call out."""

import functools
import shlex
import subprocess
import sys

import pytest

from tests.helpers import ROOT

UNSHARE = "unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "sh", "-c"


@functools.cache
def _available():
    return subprocess.run(shlex.join([*UNSHARE, "ip link set lo up"]), shell=True, capture_output=True).returncode == 0


def isolated(*arguments):
    """Runs Python with these arguments in that network. Whatever it starts ends with it."""
    if not _available():
        pytest.skip("needs unshare, iproute2 and user namespaces")
    command = "ip link set lo up && " + shlex.join([sys.executable, *map(str, arguments)])
    return subprocess.run([*UNSHARE, command], cwd=ROOT, capture_output=True, text=True, timeout=400)
