"""Decoded audio, laid on the picture's clock as 16 kHz mono."""

import av
import numpy as np
from numpy.typing import NDArray

SAMPLE_RATE = 16_000

Sound = NDArray[np.float32]
"""Mono samples between -1 and 1, at SAMPLE_RATE."""

# Timestamps jitter by less than this; a larger jump is a real gap or overlap.
_JUMP_S = 0.04


class Recorder:
    """Collects audio frames by their timestamps. Where the file has no sound, it stays silent."""

    def __init__(self, duration: float) -> None:
        self._samples: Sound = np.zeros(round(duration * SAMPLE_RATE), np.float32)
        self._resampler: av.AudioResampler | None = None
        self._shape: tuple[str, str, int] | None = None
        self._position = 0
        self.time = float("-inf")
        """Where the frames so far end, in seconds from the clip's start."""

    def add(self, frame: av.AudioFrame, time: float | None) -> None:
        if time is None:
            time = self.time if self._resampler else 0.0
        shape = (frame.format.name, frame.layout.name, frame.sample_rate)
        if self._resampler is None or shape != self._shape or abs(time - self.time) > _JUMP_S:
            self._write(None)
            # Without the cap, a float downmix is up to 3 dB louder than its channels.
            self._resampler = av.AudioResampler(
                "flt", "mono", SAMPLE_RATE, options={"rematrix_maxval": "1.0"}
            )
            self._shape, self._position, self.time = shape, round(time * SAMPLE_RATE), time
        self.time += frame.samples / frame.sample_rate
        self._write(frame)

    def finish(self) -> Sound:
        self._write(None)
        self._resampler = None
        return np.clip(np.nan_to_num(self._samples), -1, 1)

    def _write(self, frame: av.AudioFrame | None) -> None:
        for resampled in self._resampler.resample(frame) if self._resampler else []:
            samples = resampled.to_ndarray()[0]
            start, self._position = self._position, self._position + len(samples)
            first, last = max(start, 0), min(self._position, len(self._samples))
            if first < last:
                self._samples[first:last] = samples[first - start : last - start]


def excerpt(sound: Sound, start: float, end: float) -> Sound:
    return sound[round(start * SAMPLE_RATE) : round(end * SAMPLE_RATE)]


def levels_db(sound: Sound, step_s: float) -> NDArray[np.float32]:
    """The RMS level of each whole step, in dB below full scale."""
    step = round(step_s * SAMPLE_RATE)
    steps = sound[: len(sound) // step * step].reshape(-1, step)
    return np.asarray(10 * np.log10((steps**2).mean(axis=1) + 1e-10), np.float32)
