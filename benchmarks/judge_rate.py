"""How much of a rate limit a vendor judge uses, with default settings, against a local server.

The time is the whole run's: importing the SDK, finding the limit, and the last reply.
"""

import argparse
import json
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from scenewright import Failure, Judging
from scenewright.plugins.judges.anthropic import Anthropic
from scenewright.plugins.judges.gemini import Gemini
from scenewright.plugins.judges.openai import OpenAI

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.vendor_server import KEY, LIMITS, VendorServer

JUDGES = {"gemini": Gemini, "anthropic": Anthropic, "openai": OpenAI}
KEYPOINTS = [f"The person numbered {n} walks slowly past the window." for n in range(30)]


def serve(given, pipe):
    limit = LIMITS[given.limiter](given.limit)
    with VendorServer(delay_s=given.reply_s, limit=limit, retry_after=given.retry_after) as server:
        pipe.send(server.base_url(given.judge))
        threading.Event().wait()


def measure(given, base_url):
    judging = Judging(JUDGES[given.judge](base_url=base_url, key_variable="FAKE_KEY"))
    began, cpu_began = time.perf_counter(), time.process_time()
    results = judging.run(
        lambda n: judging.covered(f"Scene {n}. {' '.join(KEYPOINTS[::2])}", KEYPOINTS),
        range(given.requests),
        "Judging",
    )
    seconds = time.perf_counter() - began
    failed = sum(isinstance(result, Failure) for result in results)
    return {
        "seconds": round(seconds, 1),
        "cpu_seconds": round(time.process_time() - cpu_began, 1),
        "sent": judging.usage.requests,
        "failed": failed,
        "ratio": round((given.requests - failed) / seconds / given.limit, 3),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--judge", choices=JUDGES, default="openai")
    parser.add_argument("--requests", type=int, default=5000)
    parser.add_argument("--limit", type=int, default=50, help="requests a second")
    parser.add_argument("--limiter", choices=LIMITS, default="bucket")
    parser.add_argument("--retry-after", action=argparse.BooleanOptionalAction, default=True)
    parser.add_argument("--reply-s", type=float, default=2)
    given = parser.parse_args()

    ours, theirs = multiprocessing.Pipe(duplex=False)
    multiprocessing.Process(target=serve, args=(given, theirs), daemon=True).start()
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(SCENEWRIGHT_CACHE=cache, FAKE_KEY=KEY, no_proxy="127.0.0.1")
        print(json.dumps(vars(given) | measure(given, ours.recv())))
