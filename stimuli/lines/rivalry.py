"""Measuring binocular rivalry from the strokes that were drawn, whatever chose them."""

from typing import Any, NamedTuple

import moderngl
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from stimuli.lines.ink import probes
from stimuli.lines.polylines import Bools, interpolate
from stimuli.lines.screen import Camera, project
from stimuli.lines.strokes import OPACITY, Strokes
from stimuli.view import Floats

STEP = 0.5
"""Strokes are measured in pieces of this length. All lengths are in points."""
REACH = np.array([5.0, 0.75, 60.0])
"""How far a partner may be from where the point's own depth puts it: along the scanline, which is
about Panum's fusional area, across it, and in depth."""
CANDIDATES = 12


class Pieces(NamedTuple):
    """One eye's strokes, hidden parts included, cut short."""

    points: Floats
    marks: Floats
    spots: Floats
    directions: Floats
    lengths: Floats
    visible: Bools


def pieces(strokes: Strokes, camera: Camera, depth: moderngl.Texture) -> Pieces:
    points, joined = strokes.lines
    spots = project(points, camera)
    first = np.flatnonzero(joined)
    steps = spots[first + 1, :2] - spots[first, :2]
    lengths = np.linalg.norm(steps, axis=1)
    counts = np.ceil(lengths / STEP).astype(int)
    segment = np.repeat(np.arange(len(first)), counts)
    within = np.arange(len(segment)) - (np.cumsum(counts) - counts)[segment]
    places = first[segment] + (within + 0.5) / counts[segment]
    marks, middles = interpolate(strokes.marks, places), interpolate(spots, places)

    width, height = depth.size
    buffer = np.frombuffer(depth.read(), np.float32).reshape(height, width)
    x, y, z = interpolate(probes(points, camera), places).reshape(-1, 2, 3).T
    column, row = np.clip(x, 0, width - 1).astype(int), np.clip(y, 0, height - 1).astype(int)
    visible = (z <= buffer[row, column]).any(axis=0) & in_view(middles, camera)
    found: tuple[NDArray[Any], ...] = (
        interpolate(points, places),
        marks,
        middles,
        steps[segment] / lengths[segment, None],
        lengths[segment] / counts[segment],
        visible,
    )
    return Pieces(*(column[marks[:, OPACITY] > 0] for column in found))


def in_view(spots: Floats, camera: Camera) -> Bools:
    return (np.abs(spots[:, 0]) < camera.half_width) & (np.abs(spots[:, 1]) < camera.half_height)


def rivalry(eyes: tuple[Pieces, Pieces], cameras: tuple[Camera, Camera]) -> float | None:
    """The share of both eyes' visible stroke length that has no partner in the other eye.

    A partner that is hidden, or outside the image, is no rivalry: that is ordinary occlusion.
    """
    total = sum(float(eye.lengths[eye.visible].sum()) for eye in eyes)
    alone = sum(
        float(eyes[eye].lengths[unmatched(eyes[eye], eyes[1 - eye], cameras[1 - eye])].sum())
        for eye in range(2)
    )
    return alone / total if total else None


def unmatched(own: Pieces, other: Pieces, other_camera: Camera) -> Bools:
    """Which visible pieces have no stroke that runs the same way near them in the other eye."""
    expected = project(own.points, other_camera)
    alone = own.visible & in_view(expected, other_camera)
    rows = np.flatnonzero(alone)
    _, near = KDTree(other.spots / REACH).query(
        expected[rows] / REACH, CANDIDATES, p=np.inf, distance_upper_bound=1.0
    )
    directions = np.vstack([other.directions, (0, 0)])[near]
    alone[rows] = ~(np.sum(directions * own.directions[rows, None], axis=2) > 0.5).any(axis=1)
    return alone
