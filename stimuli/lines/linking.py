"""Linking lines into strokes by position, direction and depth (section 5 of the paper).

Lines arrive chained along the mesh. They are cut where they turn sharply in the image, and one's
end is then joined to another's start where it leads straight on at about the same depth.
"""

import math

import numpy as np
from numpy.typing import NDArray

from stimuli.lines.polylines import Bools, compiled, inner
from stimuli.view import Floats

Longs = NDArray[np.int64]

SHARP = math.cos(math.radians(75))
ALIGNED = math.cos(math.radians(45))
GAP, OVERLAP, SIDESTEP, DEPTH_STEP = 6.0, 2.0, 1.0, 30.0
"""In points: how far a start may lie ahead of an end, behind it, beside it and in depth."""

CELL = GAP
BUCKETS = 128


@inner
def bucket(x: float, y: float, neighbour: int) -> int:
    """A cell of a grid that repeats over the image. Neighbours 0 to 8 surround the point, at 4."""
    column = math.floor(x / CELL) + neighbour % 3 - 1
    row = math.floor(y / CELL) + neighbour // 3 - 1
    return row % BUCKETS * BUCKETS + column % BUCKETS


@compiled
def grid(spots: Floats, rows: Longs) -> tuple[Longs, Longs]:
    """For each bucket an index into `rows`, and for each of those the next in its bucket, or -1."""
    heads, following = np.empty(BUCKETS**2, np.int64), np.empty(len(rows), np.int64)
    heads[:] = -1
    for i in range(len(rows)):
        cell = bucket(spots[rows[i], 0], spots[rows[i], 1], 4)
        following[i], heads[cell] = heads[cell], i
    return heads, following


@inner
def direction(spots: Floats, a: int, b: int) -> tuple[float, float]:
    dx, dy = spots[b, 0] - spots[a, 0], spots[b, 1] - spots[a, 1]
    scale = 1 / math.sqrt(dx * dx + dy * dy + 1e-18)
    return dx * scale, dy * scale


@compiled
def link(spots: Floats, others: Floats, joined: Bools) -> tuple[Longs, Bools, Bools]:
    """The points in the order of strokes, which are joined, and which strokes' ends close a loop.

    `others` are the partners' spots: a join must suit both eyes.
    """
    starts, ends = np.empty(len(spots), np.int64), np.empty(len(spots), np.int64)
    count = first = 0
    for i in range(len(spots)):
        if i > first and (not joined[i] or _turns(spots, i)):
            starts[count], ends[count] = first, i
            count, first = count + 1, i
        if not joined[i]:
            first = i + 1

    heads, following = grid(spots, starts[:count])
    after, before = np.empty(count, np.int64), np.empty(count, np.int64)
    after[:] = before[:] = -1
    for exact in (True, False):  # A line that closes on itself is not stolen by one that is near.
        for piece in range(count):
            end, best, least = ends[piece], -1, 1e-3 if exact else math.inf
            for neighbour in range(9 * (after[piece] < 0)):
                option = heads[bucket(spots[end, 0], spots[end, 1], neighbour)]
                while option >= 0:
                    if before[option] < 0:
                        cost = _cost(spots, end, starts[option])
                        if cost < least and _cost(others, end, starts[option]) < math.inf:
                            best, least = option, cost
                    option = following[option]
            if best >= 0:
                after[piece], before[best] = best, piece

    order = np.empty(len(spots) + 2 * count, np.int64)
    links, looped = np.empty(len(order), np.bool_), np.empty(len(order), np.bool_)
    size = 0
    for loops in (False, True):
        for origin in range(count):
            if ends[origin] < 0 or (before[origin] >= 0 and not loops):
                continue
            piece, opening = origin, size
            while piece >= 0 and ends[piece] >= 0:
                row = starts[piece]
                while size > opening and row < ends[piece] and _behind(spots, order, size, row):
                    row += 1
                for i in range(row, ends[piece] + 1):
                    order[size], links[size], looped[size] = i, True, loops
                    size += 1
                ends[piece], piece = -1, after[piece]
            if loops and not _behind(spots, order, size, order[opening]):
                order[size], looped[size] = order[opening], True
                size += 1
            links[size - 1] = False
    return order[:size], links[:size], looped[:size]


@inner
def _turns(spots: Floats, i: int) -> bool:
    (ax, ay), (bx, by) = direction(spots, i - 1, i), direction(spots, i, i + 1)
    return ax * bx + ay * by < SHARP


@inner
def _cost(spots: Floats, end: int, start: int) -> float:
    """How badly a line's start continues another's end. It is infinite if it does not."""
    dx, dy = spots[start, 0] - spots[end, 0], spots[start, 1] - spots[end, 1]
    dz = spots[start, 2] - spots[end, 2]
    if dx * dx + dy * dy > GAP**2 or abs(dz) > DEPTH_STEP:
        return math.inf
    (ax, ay), (bx, by) = direction(spots, end - 1, end), direction(spots, start, start + 1)
    ahead = (dx * (ax + bx) + dy * (ay + by)) / 2
    beside = (dy * (ax + bx) - dx * (ay + by)) / 2
    if ax * bx + ay * by < ALIGNED or ahead < -OVERLAP or abs(beside) > SIDESTEP:
        return math.inf
    return float(ahead**2 + 16 * beside**2 + (dz / 8) ** 2)


@inner
def _behind(spots: Floats, order: Longs, size: int, row: int) -> bool:
    """Whether a point overlaps the end of a stroke, instead of leading on from it."""
    last = order[size - 1]
    x, y = direction(spots, order[size - 2], last)
    dx, dy = spots[row, 0] - spots[last, 0], spots[row, 1] - spots[last, 1]
    return bool(x * dx + y * dy < 1e-6 and dx * dx + dy * dy < (2 * OVERLAP) ** 2)
