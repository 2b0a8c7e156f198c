"""Strokes: linked lines with a texture coordinate that agrees between eyes and between frames."""

import math
from typing import NamedTuple

import numpy as np

from stimuli.lines.linking import bucket, direction, grid, link
from stimuli.lines.polylines import (
    KIND,
    STRENGTH,
    Bools,
    Lines,
    StereoLines,
    compiled,
    inner,
)
from stimuli.lines.screen import Camera, project, sample, simplify
from stimuli.view import Floats

COORDINATE, TO_END, OPACITY = range(3)
"""The columns of a stroke's marks. The first two are in points."""

FULL_GROWN = 3.0, 8.0, 1e-9
"""For each kind of line, the length in points up to which a stroke is faint, as specks would be."""
STRETCH, SLIDE = 0.35, 5.0
"""The share by which a texture may stretch, and the points that it may slide rather than jump."""
LONGEST_TAPER, EASING = 20.0, 1.5
"""In points: the longest taper of any brush, and how far a taper may move in one frame."""
RELAXATION = 0.1
"""The share of a texture's stretch that is passed to the neighbouring points in each frame."""


class Strokes(NamedTuple):
    lines: Lines
    marks: Floats
    """(n, 3)"""


class Stylist:
    """Lays strokes along lines, frame after frame."""

    def __init__(self, period: float | None, coherent: bool) -> None:
        """`period` is the texture's length in points, if there is one."""
        self._period, self._coherent = period, coherent
        self._last: dict[int, Strokes] = {}

    def strokes(self, lines: StereoLines, left: Camera, right: Camera) -> tuple[Strokes, Strokes]:
        if lines.paired and self._coherent:
            places, strokes = self._lay(0, lines.left, left, lines.right, right)
            return strokes, Strokes(lines.right.at(places, strokes.lines.joined), strokes.marks)
        left_places, leading = self._lay(0, lines.left, left, lines.left, left)
        places, following = self._lay(1, lines.right, right, lines.right, right)
        if lines.sources is not None and self._coherent and len(left_places):
            _carry(leading.marks, left_places, following.marks, places, lines.sources)
        return leading, following

    def _lay(
        self, eye: int, lines: Lines, camera: Camera, others: Lines, other_camera: Camera
    ) -> tuple[Floats, Strokes]:
        """The places on the lines that the strokes pass through, and the strokes."""
        places, joined = sample(lines, camera, others, other_camera)
        points = lines.at(places, joined).points
        spots = partners = project(points, camera)
        if other_camera is not camera:
            partners = project(others.at(places, joined).points, other_camera)
        kept = np.flatnonzero(simplify(spots, partners, points, joined))
        order, joined, looped = link(spots[kept], partners[kept], joined[kept])
        rows = kept[order]
        points, spots = points[rows], spots[rows]
        strokes = Strokes(Lines(points, joined), _measure(spots, points, joined, looped))
        if self._period:
            if last := self._last.get(eye):
                before = project(last.lines.points, camera), last.lines.joined, last.marks
                votes = _recall(spots, joined, strokes.marks, *before)
                _settle(strokes.marks, joined, votes, self._period)
            self._last[eye] = strokes
        return places[rows], strokes


def _carry(known: Floats, left: Floats, marks: Floats, right: Floats, sources: Floats) -> None:
    """Give the strokes through the places `right` the texture and taper of their partners."""
    before, after = sources[np.floor(right).astype(int)], sources[np.ceil(right).astype(int)]
    partners = before + np.where(np.abs(after - before) <= 2, right % 1 * (after - before), 0)
    order, found = np.argsort(left), before >= 0
    for column in (COORDINATE, TO_END):
        marks[found, column] = np.interp(partners[found], left[order], known[order, column])


@compiled
def _measure(spots: Floats, points: Floats, joined: Bools, looped: Bools) -> Floats:
    marks = np.empty((len(spots), 3))
    first, length, grown = 0, 0.0, math.inf
    for i in range(len(spots)):
        marks[i, COORDINATE] = length
        grown = min(grown, FULL_GROWN[round(points[i, KIND])])
        if joined[i]:
            dx, dy = spots[i + 1, 0] - spots[i, 0], spots[i + 1, 1] - spots[i, 1]
            length += math.sqrt(dx * dx + dy * dy)
            continue
        fade = min(length / grown, 1.0) ** 2
        for j in range(first, i + 1):
            along = marks[j, COORDINATE]
            marks[j, TO_END] = (
                LONGEST_TAPER if looped[j] else min(along, length - along, LONGEST_TAPER)
            )
            marks[j, OPACITY] = fade * points[j, STRENGTH]
        first, length, grown = i + 1, 0.0, math.inf
    return marks


@inner
def tangent(spots: Floats, joined: Bools, i: int) -> tuple[float, float]:
    return direction(spots, i - (i > 0 and joined[i - 1]), i + joined[i])


@compiled
def _recall(
    spots: Floats, joined: Bools, marks: Floats, old: Floats, old_joined: Bools, old_marks: Floats
) -> Floats:
    """The coordinate that each point had in the last frame, or NaN for a line that is new.

    The last frame's points, `old`, are where the surface has carried them since. Tapers are eased
    from theirs, or a stroke would flicker whenever it was linked differently.
    """
    heads, following = grid(old, np.arange(len(old)))
    votes = np.empty(len(spots))
    for i in range(len(spots)):
        x, y = tangent(spots, joined, i)
        votes[i], least, to_end, play = math.nan, 9.0, 0.0, math.inf
        for neighbour in range(9):
            j = heads[bucket(spots[i, 0], spots[i, 1], neighbour)]
            while j >= 0:
                dx, dy = spots[i, 0] - old[j, 0], spots[i, 1] - old[j, 1]
                ahead, beside = dx * x + dy * y, dy * x - dx * y
                cost = beside**2 + (ahead / 16) ** 2 + ((spots[i, 2] - old[j, 2]) / 15) ** 2
                if cost < least:
                    old_x, old_y = tangent(old, old_joined, j)
                    if x * old_x + y * old_y > 0.5:
                        votes[i], least = old_marks[j, COORDINATE] + ahead, cost
                        to_end, play = old_marks[j, TO_END], EASING + abs(ahead)
                j = following[j]
        marks[i, TO_END] = min(max(marks[i, TO_END], to_end - play), to_end + play)
    return votes


@compiled
def _settle(marks: Floats, joined: Bools, votes: Floats, period: float) -> None:
    """Move each coordinate from the length along its stroke to where it was in the last frame.

    New parts of a stroke go on from the old. The texture stretches only so far, and where it would
    have to slide to make up the rest, as when two strokes merge, it jumps.
    """
    first = 0
    for last in range(len(marks)):
        if joined[last]:
            continue
        known = first
        while known < last and math.isnan(votes[known]):
            known += 1
        shift = votes[known] - marks[known, COORDINATE]
        # A new stroke starts anywhere in the texture, so that strokes do not look alike.
        shift = (first * 0.618 * period if math.isnan(shift) else shift) % period
        votes[first] = shift
        for i in range(first + 1, last + 1):
            give = STRETCH * (marks[i, COORDINATE] - marks[i - 1, COORDINATE])
            change = votes[i] - marks[i, COORDINATE] - shift if not math.isnan(votes[i]) else 0.0
            change -= period * math.floor(change / period + 0.5)
            if abs(change) < give + SLIDE:
                change = min(max(change, -give), give)
                votes[i - 1] += RELAXATION * change
                votes[i] = shift + (1 - RELAXATION) * change
            else:
                votes[i] = shift + change
            shift += change
        for i in range(first, last + 1):
            marks[i, COORDINATE] += votes[i]
        first = last + 1
