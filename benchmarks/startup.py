"""How long the commands that do no work take: the median of 11 runs, in seconds."""

import json
from statistics import median

from commands import timed

COMMANDS = ("--help", "plugins", "plugins cascade", "run examples/caption.yaml --dry-run")

if __name__ == "__main__":
    seconds = {one: median(timed(one.split())[0] for _ in range(11)) for one in COMMANDS}
    print(json.dumps({command: round(value, 2) for command, value in seconds.items()}))
