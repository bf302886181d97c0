"""Time and peak memory of `scenewright caption VIDEO --backbone cascade`, as a whole command.

    python benchmarks/cascade.py VIDEO
    python benchmarks/cascade.py VIDEO --minutes 3 30

Each run starts with an empty result cache, and includes loading the models but not downloading
them. `ratio` is the video's length over the time taken.
"""

import argparse
import json
import tempfile
from pathlib import Path

import av
from commands import timed

from scenewright import media


def looped(video: Path, minutes: float, folder: Path) -> Path:
    """The video played again and again, without encoding it anew."""
    path, lap_s = folder / f"{minutes:g}-minutes.mkv", media.probe(video).duration
    with av.open(path, "w") as output:
        copies = {}
        for lap in range(int(minutes * 60 // lap_s) + 1):
            with av.open(video) as source:
                streams = [s for s in map(source.streams.best, ("video", "audio")) if s]
                copies = copies or {s.index: output.add_stream_from_template(s) for s in streams}
                for packet in source.demux(streams):
                    if packet.dts is None or not 0 <= packet.pts * packet.time_base < lap_s - 0.1:
                        continue
                    shift = round(lap * lap_s / packet.time_base)
                    packet.pts, packet.dts = packet.pts + shift, packet.dts + shift
                    if packet.dts * packet.time_base < minutes * 60:
                        packet.stream = copies[packet.stream.index]
                        output.mux(packet)
    return path


def measure(video: Path, settings: list[str]) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder:
        command = ["caption", video, "--backbone", "cascade", "-q", "-o", f"{folder}/script.json"]
        seconds, peak_gb = timed([*command, *(f"--set={one}" for one in settings)])
    duration = media.probe(video).duration
    return {
        "video_s": round(duration, 1),
        "seconds": round(seconds, 1),
        "ratio": round(duration / seconds, 2),
        "peak_gb": round(peak_gb, 2),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--minutes", type=float, nargs="*", help="Loop it to these lengths.")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for minutes in arguments.minutes or [None]:
            video = looped(arguments.video, minutes, Path(folder)) if minutes else arguments.video
            print(json.dumps(measure(video, arguments.set)), flush=True)
