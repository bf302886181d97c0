"""What the tests share: videos with known contents, and a package of toy plugins."""

from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CLIP = ROOT / "examples" / "clip.mp4"
TOYS = Path(__file__).parent / "plugin"


def shared_file(name):
    path = ROOT.parent / "shared" / name
    if not path.exists():
        pytest.skip(f"the sample file {name} is not beside the checkout")
    return path


def shared_media(name):
    return shared_file(f"media/{name}")
