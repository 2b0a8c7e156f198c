"""Counting a screen's refreshes from the times of flips. Clocks are passed in."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

Clock = Callable[[], float]
Sleep = Callable[[float], None]

SYNC_FLIPS = 50
SYNC_TRIES = 3
STABLE_DEVIATION = 0.0002
"""Psychtoolbox's bound on the standard deviation of the intervals, in seconds."""
LOCKED_DEVIATION = 0.0004
"""The bound on their median deviation: a third of what the probing delays cause without sync."""
PROBING_DELAYS = (0.0, 0.00125, 0.0025)
EARLY = 0.25
"""How much of a period a flip may seem to return before its refresh. The rest allows lateness."""
TRACKING = 0.1
"""The share of each flip's timing error by which the estimate of the refresh moves."""
LONG_PAUSE = 240
"""In refreshes."""


class Flip(NamedTuple):
    time: float
    """When the frame reached the screen."""
    dropped: int
    """The refreshes missed since the frame before."""


@dataclass(frozen=True)
class Sync:
    """What a timing test found."""

    period: float
    deviation: float
    """The standard deviation of the intervals between flips."""
    locked: bool
    """Whether flips wait for the screen's refresh."""

    @property
    def stable(self) -> bool:
        return self.locked and self.deviation < STABLE_DEVIATION

    @property
    def hz(self) -> float:
        return 1 / self.period


def measure_sync(swap: Callable[[], object], clock: Clock, sleep: Sleep) -> Sync:
    """Time empty flips. Regular intervals alone prove nothing, as drawing takes a regular time too.

    So the flips are delayed by varying amounts, which only a wait for the refresh can absorb.
    """
    tries = []
    for _ in range(SYNC_TRIES):
        times = []
        for index in range(-5, SYNC_FLIPS + 1):  # The first few fill the driver's queue.
            sleep(PROBING_DELAYS[index % len(PROBING_DELAYS)])
            swap()
            times.append(clock())
        intervals = np.diff(times[5:])
        typical = np.median(intervals)
        errors = np.abs(intervals - typical)
        period = float(intervals[errors <= max(typical / 4, errors.min())].mean())
        locked = bool(np.median(errors) < LOCKED_DEVIATION)
        tries.append(Sync(period, float(intervals.std()), locked))
        # Flips about as short as the delays plainly waited for nothing. Others get another try.
        if tries[-1].stable or (not locked and period < 2 * max(PROBING_DELAYS)):
            break
    return min(tries, key=lambda sync: (not sync.locked, sync.deviation))


class Refreshes:
    """Shows stereo frames and keeps count of the screen's refreshes, shown or missed.

    Flips are placed on a grid that follows the screen, and are not counted interval by interval.
    One late time stamp therefore cannot shift the count, which would swap the eyes for good.
    Where flips are not `locked` to a refresh, the grid is fixed and they are paced to it.
    """

    def __init__(self, period: float, *, locked: bool, clock: Clock, sleep: Sleep) -> None:
        self._period, self._locked, self._clock, self._sleep = period, locked, clock, sleep
        self._count = 0
        self._start: float | None = None
        self._last = 0.0
        """When refresh number `_count` began."""

    def show(self, present: Callable[[int], object], pictures: int = 1) -> Flip:
        """Show a frame that takes one refresh, or two if the eyes take turns.

        `present(picture)` draws and flips. The picture follows the number of the refresh that it
        will meet, and never the number of frames drawn.
        """
        flips = []
        for _ in range(pictures):
            present(self._upcoming() % pictures)
            flips.append(self._flipped())
        return Flip(flips[0].time, sum(flip.dropped for flip in flips))

    def _upcoming(self) -> int:
        if self._start is None:
            return 0
        return self._count + 1 + max(math.floor((self._clock() - self._last) / self._period), 0)

    def _flipped(self) -> Flip:
        if self._start is None:
            self._start = self._last = self._clock()
            return Flip(self._start, 0)
        if self._locked:
            time = self._clock()
            passed = self._follow(time, self._start)
        else:
            self._sleep(max(self._last + self._period - self._clock(), 0.0))
            time = self._clock()
            passed = max(math.floor((time - self._last) / self._period), 1)
            self._last += passed * self._period
        self._count += passed
        return Flip(time, max(passed - 1, 0))

    def _follow(self, time: float, start: float) -> int:
        """The refreshes up to a flip at `time`, towards which the grid moves."""
        periods = (time - self._last) / self._period
        if periods > LONG_PAUSE:  # The grid may have drifted either way, so it starts afresh.
            self._last = time
            return round(periods)
        passed = math.floor(periods + EARLY)
        self._last += (passed + TRACKING * min(periods - passed, EARLY)) * self._period
        if self._count > LONG_PAUSE:  # By now this is a better estimate than the timing test's.
            self._period = (self._last - start) / (self._count + passed)
        return passed
