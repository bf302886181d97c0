"""What the signal alone says of a scene's sound: its level, its kind and its shape in time."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from scenewright import media

SILENCE = "Silence."
_FRAME, _HOP = 2048, 800
_STEP_S = _HOP / media.SAMPLE_RATE
_HERTZ = np.fft.rfftfreq(_FRAME, 1 / media.SAMPLE_RATE)
_BAND_EDGES_HZ = (60, 150, 300, 600, 1200, 2400, 4800)
_SILENT_DB = -60
_LEVELS_DB = ((-45, "faint"), (-30, "soft"), (-18, ""), (np.inf, "loud"))
_NOTE_STEPS = 5
_CHANGE_DB = 10


def measure_acoustics(sound: media.Sound, speech: Sequence[tuple[float, float]]) -> str:
    """The sound apart from the speech. Empty if speech leaves too little of it to judge."""
    levels = media.levels_db(sound, _STEP_S)
    times = (np.arange(len(levels)) + 0.5) * _STEP_S
    clear = np.ones(len(levels), bool)
    for start, end in speech:
        clear &= (times < start - 0.15) | (times > end + 0.25)
    if not len(levels) or clear.sum() < min(len(levels), 0.8 / _STEP_S):
        return ""
    level = np.percentile(levels[clear], 80)
    bursts = _bursts(levels, clear)
    if level < _SILENT_DB:
        return "Silence, broken by a brief sound." if levels[clear].max() > -35 else SILENCE
    audible = clear & (levels > level - 20)
    loudness = next(word for limit, word in _LEVELS_DB if level < limit)
    text = f"{loudness} {_kind(_spectra(sound)[: len(levels)], audible)}".strip()
    if clear.sum() * _STEP_S > 3:
        first, _, last = (np.median(part) for part in np.array_split(levels[clear], 3))
        if abs(last - first) > _CHANGE_DB:
            text += " that swells" if last > first else " that dies away"
    if bursts:
        text += ", with a sudden loud sound" if bursts == 1 else ", with sudden loud sounds"
    return f"{text.capitalize()}."


def describe_acoustics(measured: str, named: Sequence[str], *, speech: bool) -> str:
    if named:
        return f"Sounds of {'; '.join(named).lower()}."
    if not speech:
        return measured or "A voice, without clear words."
    if measured.startswith(SILENCE[:-1]):
        return "Speech, with silence around it."
    return f"Speech over {measured[0].lower()}{measured[1:]}" if measured else "Speech throughout."


def timbre(sound: media.Sound) -> NDArray[np.float64]:
    """The steady level in each band, scaled so that very different sounds are about 1 apart."""
    bands = np.add.reduceat(_spectra(sound), np.searchsorted(_HERTZ, _BAND_EDGES_HZ), axis=1)
    # A low percentile hears what lies under the speech.
    floor_db = 10 * np.log10(np.percentile(bands, 30, axis=0) + 1e-3)
    return np.asarray(floor_db / 40 / np.sqrt(len(_BAND_EDGES_HZ)), np.float64)


def _spectra(sound: media.Sound) -> NDArray[np.float64]:
    frames = sliding_window_view(np.pad(sound, _FRAME // 2), _FRAME)[::_HOP]
    return np.asarray(np.abs(np.fft.rfft(frames * np.hanning(_FRAME))) ** 2, np.float64)


def _kind(spectra: NDArray[np.float64], audible: NDArray[np.bool_]) -> str:
    """Music is told by pitches that stand out and are held; a hum, by their never changing."""
    band = (_HERTZ > 100) & (_HERTZ < 4000)
    power = spectra[:, band]
    around = np.median(sliding_window_view(np.pad(power, ((0, 0), (15, 15)), "edge"), 31, 1), -1)
    peaks = (power > 5 * around) & (power > 1e-3 * power.max(axis=1, keepdims=True))
    if len(peaks) > _NOTE_STEPS:
        held = sliding_window_view(peaks, _NOTE_STEPS, 0)[audible[: 1 - _NOTE_STEPS]].min(-1)
        if len(held) and (held.sum(axis=1) >= 3).mean() > 0.5:
            unchanging = held[:, held.mean(axis=0) > 0.9].sum() > 0.8 * held.sum()
            return "steady tone" if unchanging else "music"
    low = spectra[audible][:, _HERTZ < 150].sum() > 0.8 * spectra[audible].sum()
    # Dense music under effects looks like noise too, so the word claims no more than "sound".
    return "rumble" if low else "mixed sound"


def _bursts(levels: NDArray[np.float32], clear: NDArray[np.bool_]) -> int:
    """How often the level leaps far above the half second before, and above the usual."""
    if len(levels) < 12:
        return 0
    before = sliding_window_view(levels[:-2], 10).max(axis=1)
    leaps = (levels[11:] > before + 10) & (levels[11:] > max(-30, float(np.median(levels)) + 8))
    return int((np.diff((leaps & clear[11:]).astype(int), prepend=0) == 1).sum())
