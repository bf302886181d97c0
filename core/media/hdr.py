"""HDR to ordinary sRGB-like pictures. The curves and constants are those of ITU-R BT.2100."""

from functools import cache

import numpy as np
from av.video.reformatter import ColorTrc
from numpy.typing import NDArray

HDR_TRANSFERS = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)

_PAPER_WHITE_NITS = 203.0  # BT.2408
_BT2020_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]], np.float32
)
_KNEE = 0.6


def tone_map(pixels: NDArray[np.uint16], transfer: int) -> NDArray[np.uint8]:
    light = np.maximum(_light_table(transfer)[pixels] @ _BT2020_TO_BT709.T, 0)
    # Midtones stay as graded; highlights roll off towards white instead of clipping.
    excess = np.maximum(light - _KNEE, 0)
    light += excess / (1 + excess / (1 - _KNEE)) - excess
    mapped: NDArray[np.uint8] = (light ** (1 / 2.2) * 255 + 0.5).astype(np.uint8)
    return mapped


@cache
def _light_table(transfer: int) -> NDArray[np.float32]:
    """Displayed light, with paper white at 1, for each 16-bit code."""
    code = np.linspace(0, 1, 65536)
    if transfer == ColorTrc.SMPTE2084:
        power = code ** (1 / 78.84375)
        ratio = np.maximum(power - 0.8359375, 0) / (18.8515625 - 18.6875 * power)
        nits = 10000 * ratio ** (1 / 0.1593017578125)
    else:
        upper = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        nits = 1000 * np.where(code <= 0.5, code**2 / 3, upper) ** 1.2
    return np.asarray(nits / _PAPER_WHITE_NITS, np.float32)
