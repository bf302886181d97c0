"""How long the commands that do no work take: the median of 11 runs, in seconds."""

import json
import statistics
import subprocess
import sys
import timeit
from functools import partial

COMMANDS = ("--help", "plugins", "plugins cascade", "run examples/caption.yaml --dry-run")

if __name__ == "__main__":
    figures = {}
    for command in COMMANDS:
        arguments = [sys.executable, "-m", "scenewright", *command.split()]
        run = partial(subprocess.run, arguments, check=True, capture_output=True)
        figures[command] = round(statistics.median(timeit.repeat(run, number=1, repeat=11)), 2)
    print(json.dumps(figures))
