"""Timing a whole `scenewright` command, as a user would."""

import os
import subprocess
import sys
import tempfile
import time


def timed(arguments: list[object]) -> tuple[float, float]:
    """Seconds and peak gigabytes, with an empty result cache."""
    command = [sys.executable, "-m", "scenewright", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        environment = os.environ | {"SCENEWRIGHT_CACHE": cache}
        child = subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - began
    if status:
        sys.exit("The command failed.")
    return seconds, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
