"""Light and colour in words, measured from the pixels."""

import colorsys
from collections import Counter
from collections.abc import Sequence

import numpy as np

from scenewright import media

_HUES = (
    (15, "red"),
    (45, "orange"),
    (70, "yellow"),
    (170, "green"),
    (260, "blue"),
    (335, "purple"),
)


def colour_name(rgb: Sequence[float]) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*map(float, rgb))
    if value < 30 or saturation < 0.2:
        return "black" if value < 30 else "white" if value > 215 else "grey"
    name = next((name for end, name in _HUES if hue * 360 < end), "red")
    if name == "orange" and value < 150:
        return "brown"
    return "pink" if name in ("red", "purple") and value > 180 and saturation < 0.4 else name


def describe_light(images: Sequence[media.Image]) -> str:
    """Such as "Dark, mostly blue." Black bars at the edges are left out."""
    pixels = np.concatenate([_sample(image) for image in images])
    counts = Counter(map(colour_name, pixels.tolist()))
    main = [name for name, count in counts.most_common(2) if count > 0.15 * len(pixels)]
    level = np.median(pixels.max(axis=1))
    light = "Dark" if level < 55 else "Dim" if level < 100 else "Bright" if level > 180 else ""
    colours = f"mostly {' and '.join(main)}" if main else "many colours"
    return f"{', '.join(filter(None, [light, colours])).capitalize()}."


def _sample(image: media.Image) -> media.Image:
    step = max(1, min(image.shape[:2]) // 16)
    sample = image[step // 2 :: step, step // 2 :: step]
    lit = sample.max(axis=2) > 4
    inner = sample[lit.any(axis=1)][:, lit.any(axis=0)]
    return (inner if inner.size else sample).reshape(-1, 3)
