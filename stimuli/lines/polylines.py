"""Lines as runs of points, which every stage takes and gives."""

import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypeVar, cast

import numba
import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from stimuli.view import Floats

Bools = NDArray[np.bool_]
Vector = tuple[float, float, float]
Function = TypeVar("Function", bound=Callable[..., object])

POSITION, NORMAL = 0, 3
"""A point's columns: three each, in its part's own space."""
SLACK = 6
"""How far the smooth surface stands above the flat triangle."""
STRENGTH = 7
"""From 0, where a line has faded out, to 1."""
PART, KIND = 8, 9
COLUMNS = 10

CONTOUR, SUGGESTIVE, EDGE = range(3)
"""The kinds of line. Edges are creases and boundaries."""


_SOURCES = zlib.crc32(b"".join(map(Path.read_bytes, sorted(Path(__file__).parent.glob("*.py")))))


def compiled(function: Function) -> Function:
    # Numba's cache does not notice a change to a function in another file that this one calls.
    function.__qualname__ += f"_{_SOURCES:x}"
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def inner(function: Function, small: bool = True) -> Function:
    """A part of compiled functions. It makes no arrays, so it need not count references to them."""
    return register_jitable(error_model="numpy", _nrt=False, forceinline=small)(function)


def subroutine(function: Function) -> Function:
    """An inner function that is too long to be copied into each of its callers."""
    return inner(function, small=False)


class Lines(NamedTuple):
    points: Floats
    """(n, COLUMNS)"""
    joined: Bools
    """Whether a segment runs from each point to the next."""

    def at(self, places: Floats, joined: Bools) -> "Lines":
        """The lines through the points at fractional indices."""
        return Lines(interpolate(self.points, places), joined)

    def plus(self, other: "Lines") -> "Lines":
        return Lines(np.vstack([self.points, other.points]), np.hstack([self.joined, other.joined]))

    def segments(self) -> Floats:
        """(m, 2, COLUMNS): the ends of each segment that has not faded out."""
        first = np.flatnonzero(self.joined)
        ends = self.points[np.c_[first, first + 1]]
        drawn: Floats = ends[ends[..., STRENGTH].max(axis=1) > 0]
        return drawn


class StereoLines(NamedTuple):
    left: Lines
    right: Lines
    paired: bool = False
    """Whether the points of the same index are partners."""
    sources: Floats | None = None
    """Otherwise, if known: each right point's partner as a fractional index into the left's."""


@compiled
def interpolate(rows: Floats, places: Floats) -> Floats:
    found = np.empty((len(places), rows.shape[1]))
    for i in range(len(places)):
        low = int(places[i])
        high, share = min(low + 1, len(rows) - 1), places[i] - low
        for column in range(rows.shape[1]):
            found[i, column] = rows[low, column] + share * (rows[high, column] - rows[low, column])
    return found


@inner
def vector(rows: NDArray[np.floating], row: int, column: int) -> Vector:
    return (
        np.float64(rows[row, column]),
        np.float64(rows[row, column + 1]),
        np.float64(rows[row, column + 2]),
    )


@inner
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@inner
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@inner
def mix(a: Vector, b: Vector, share: float) -> Vector:
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])
