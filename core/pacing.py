"""Finding, and keeping to, the rate and the concurrency that a service allows."""

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from scenewright.errors import RateLimitError

_FIRST_RATE, _LEAST_RATE, _MOST_RATE = 16.0, 0.05, 10_000.0
_FIRST_WINDOW = 32
# Sending a little above what was accepted keeps the limit full, and finds out when it rises.
_PROBE = 0.05


class Pacer:
    """Calls leave evenly, at a rate that follows what the service accepts.

    The number in flight grows while replies are prompt and halves on a timeout, which suits a
    local server that queues instead of refusing.
    """

    def __init__(self, most_at_once: int, most_per_s: float | None, timeout_s: float) -> None:
        self._most_at_once, self._timeout_s = most_at_once, timeout_s
        self._most_rate = most_per_s or _MOST_RATE
        self._rate = most_per_s or _FIRST_RATE
        self._growth = 1.0
        self._window = min(_FIRST_WINDOW, most_at_once)
        self._in_flight = 0
        self._queue = asyncio.Lock()
        self._freed = asyncio.Event()
        self._next_at = self._shrunk_at = 0.0
        self._since = time.monotonic()
        self._sent = 0
        self._waits_asked: list[float] = []

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._queue:
            while self._in_flight >= self._window:
                self._freed.clear()
                await self._freed.wait()
            await asyncio.sleep(self._next_at - time.monotonic())
            await asyncio.sleep(self._adjust())
            began = time.monotonic()
            # A late wake-up is made good, up to a moment; an idle spell is not.
            self._next_at = max(self._next_at, began - 0.1) + 1 / self._rate
            self._in_flight += 1
            self._sent += 1
        try:
            yield
        except RateLimitError as error:
            self._waits_asked.append(error.after_s or 0)
            raise
        except TimeoutError:
            if began > self._shrunk_at:  # Calls that were already out say nothing new.
                self._window, self._shrunk_at = max(1, self._window // 2), time.monotonic()
            raise
        else:
            if time.monotonic() - began < self._timeout_s / 4:
                self._window = min(self._window + 1, self._most_at_once)
        finally:
            self._in_flight -= 1
            self._freed.set()

    def _adjust(self) -> float:
        """Set the rate from the last second. Returns how long every call must now wait."""
        elapsed = time.monotonic() - self._since
        if elapsed < 1 or not self._sent:
            return 0
        refused, pause = len(self._waits_asked), 0.0
        if refused:
            accepted = max(self._sent - refused, 0) / elapsed
            self._rate = max(min(accepted * (1 + _PROBE), self._rate), self._rate / 4, _LEAST_RATE)
            self._growth = _PROBE
            # One refusal is about one call. When all are refused, Retry-After is about them all.
            pause = min(self._waits_asked) if refused >= self._sent else 0
        elif self._sent / elapsed > 0.7 * self._rate:
            self._rate = min(self._rate * (1 + self._growth), self._most_rate)
            self._growth = min(self._growth * 2, 1)
        self._since, self._sent, self._waits_asked = time.monotonic() + pause, 0, []
        return pause
