"""Adaptive rate limiting for all of a process's calls on one connection.

After a refusal, concurrency drops to the number of calls still in flight, or by half if all were refused, and then
climbs back slowly. A delay that the endpoint asks for applies to every call.
"""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from weakref import WeakValueDictionary

from ..text.strings import duration
from .protocols.faults import ModelError

CLIMB_SECONDS = 10
CLIMB_FACTOR = 1.25
# After this many climbs, the limit exceeds any concurrency that a job may ask for.
MAX_CLIMBS = 50
BACK_OFF_SECONDS = (0.5, 1, 2, 4, 8, 16, 30, 30)
"""The delay after each round in which every call is refused. Together they outlast a per-minute limit."""
MAX_DELAY_SECONDS = 15 * 60


@dataclass(frozen=True)
class Wait:
    """Why a call cannot start yet."""

    seconds: float
    """The time until any call may start. 0 means that this call waits for another to end."""
    calls_at_once: int


class RateLimiter:
    """Thread-safe, since jobs on several threads share it."""

    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        self._clock = clock
        self._lock = threading.Lock()
        self._in_flight = 0
        self._peak_in_flight = 0
        self._served_at_once: int | None = None
        self._blocked_until = 0.0
        self._refused_rounds = 0
        self.gave_up: ModelError | None = None
        """Set to a new error whenever waiting has proved useless, so that the waiting calls fail too."""

    def try_start(self) -> Wait | None:
        """Returns None if the call may start. The caller must then call `end`."""
        with self._lock:
            if self._served_at_once is not None:
                since = self._clock() - self._blocked_until
                climbs = min(int(max(since, 0) // CLIMB_SECONDS), MAX_CLIMBS)
                allowed = max(self._served_at_once + climbs, int(self._served_at_once * CLIMB_FACTOR**climbs))
                if since < 0 or self._in_flight >= allowed:
                    return Wait(max(-since, 0), allowed)
            self._in_flight += 1
            self._peak_in_flight = max(self._peak_in_flight, self._in_flight) if self._in_flight > 1 else 1
            return None

    def end(self, refusal: ModelError | None = None) -> None:
        with self._lock:
            self._in_flight -= 1
            if refusal:
                self._slow_down(refusal)
            else:
                self._refused_rounds = 0

    def _slow_down(self, refusal: ModelError) -> None:
        delay = refusal.retry_after or 0
        if delay > MAX_DELAY_SECONDS:
            return self._give_up(f"It asks for a wait of {duration(delay)}, so resume after that.", refusal)
        if not self._in_flight:
            if self._refused_rounds == len(BACK_OFF_SECONDS):
                return self._give_up("It still refuses every call after repeated waits. Resume later.", refusal)
            delay = max(delay, BACK_OFF_SECONDS[self._refused_rounds] if self._refused_rounds or not delay else 0)
            self._refused_rounds += 1
        self._served_at_once = self._in_flight or max(self._peak_in_flight // 2, 1)
        self._blocked_until = max(self._blocked_until, self._clock() + delay)
        return None

    def _give_up(self, why: str, refusal: ModelError) -> None:
        self._refused_rounds = 0
        self.gave_up = ModelError(f"{refusal} {why}")


_limiters: WeakValueDictionary[tuple[str, str], RateLimiter] = WeakValueDictionary()
_lock = threading.Lock()


def limiter_for(address: str, key: str) -> RateLimiter:
    """Returns the connection's shared limiter, which lives as long as any job refers to it."""
    with _lock:
        return _limiters.setdefault((address, key), RateLimiter())
