"""Lines in the image: projected, clipped, and sampled evenly enough to be drawn.

Lengths in the image are in points, of which its shorter side has 500. A drawing then looks the
same, and costs the same to make, at any resolution.
"""

import math
from typing import NamedTuple

import numpy as np

from stimuli.gl import Size
from stimuli.lines.polylines import (
    KIND,
    PART,
    POSITION,
    STRENGTH,
    SUGGESTIVE,
    Bools,
    Lines,
    Vector,
    compiled,
    dot,
    inner,
    minus,
    vector,
)
from stimuli.view import Floats, View

POINTS_PER_SIDE = 500
MARGIN = 40.0
"""Lines are kept this far outside the image, so that strokes do not taper at its border."""
SHORTEST, LONGEST = 1.5, 8.0
"""The usual lengths of a drawn segment."""
DEVIATION, DEPTH_DEVIATION = 0.15, 1.0
"""How far a drawn segment may stray from the line."""


class Camera(NamedTuple):
    """One eye's view of all the parts."""

    matrices: Floats
    """(parts, 3, 4): to x and y in points from the image's centre, each times depth, and depth."""
    eyes: Floats
    """(parts, 3): the eye in each part's space."""
    scales: Floats
    """(parts,): metres in each part's unit."""
    focal: float
    half_width: float
    half_height: float
    pixel: float
    """The size of a pixel, in points."""
    near: float
    far: float


def pixel_size(size: Size) -> float:
    """In points. A small image has fewer points, or its lines would be too thin to see."""
    return min(POINTS_PER_SIDE / min(size), 1.25)


def camera_of(view: View, placements: Floats, size: Size) -> Camera:
    """`placements` is (parts, 4, 4): from each part's space to the world."""
    pixel = pixel_size(size)
    half_width, half_height = size[0] * pixel / 2, size[1] * pixel / 2
    to_points = view.to_clip[[0, 1, 3]] * [[half_width], [half_height], [1]]
    eyes = np.linalg.pinv(placements)[:, :3] @ np.append(view.eye, 1)  # A clip may scale to zero.
    scales = np.cbrt(np.abs(np.linalg.det(placements)))
    lens = view.lens
    sizes = 2 * half_width * lens.focal, half_width, half_height, pixel, lens.near, lens.far
    return Camera(to_points @ placements, eyes, scales, *map(float, sizes))


@inner
def homogeneous(camera: Camera, part: int, point: Vector) -> Vector:
    m, (x, y, z) = camera.matrices, point
    return (
        m[part, 0, 0] * x + m[part, 0, 1] * y + m[part, 0, 2] * z + m[part, 0, 3],
        m[part, 1, 0] * x + m[part, 1, 1] * y + m[part, 1, 2] * z + m[part, 1, 3],
        m[part, 2, 0] * x + m[part, 2, 1] * y + m[part, 2, 2] * z + m[part, 2, 3],
    )


@compiled
def project(points: Floats, camera: Camera) -> Floats:
    """(n, 3): x, y, and a depth whose differences are in points too."""
    spots = np.empty((len(points), 3))
    for i in range(len(points)):
        x, y, depth = homogeneous(camera, int(points[i, PART]), vector(points, i, POSITION))
        depth = max(depth, camera.near / 2)
        spots[i, 0], spots[i, 1] = x / depth, y / depth
        spots[i, 2] = camera.focal * math.log(np.float32(depth))
    return spots


@compiled
def calm(points: Floats, joined: Bools, camera: Camera) -> None:
    """Smooth finely cut suggestive contours in place, as they show every flaw of a mesh."""
    for i in range(1, len(points)):
        if joined[i - 1] and joined[i] and points[i, KIND] == SUGGESTIVE:
            before, after = vector(points, i - 1, POSITION), vector(points, i + 1, POSITION)
            chord = minus(after, before)
            view = minus(vector(camera.eyes, int(points[i, PART]), 0), before)
            if dot(chord, chord) * camera.focal**2 < LONGEST**2 * dot(view, view):
                for axis in range(3):
                    points[i, axis] = (before[axis] + 2 * points[i, axis] + after[axis]) / 4


def sample(
    one: Lines, camera: Camera, other: Lines, other_camera: Camera, longest: float = LONGEST
) -> tuple[Floats, Bools]:
    """The places at which to draw paired lines, and which are joined. Both may be the same."""
    return _sample(one.points, camera, other.points, other_camera, one.joined, longest)


@compiled
def _sample(
    points: Floats,
    camera: Camera,
    others: Floats,
    other_camera: Camera,
    joined: Bools,
    longest: float,
) -> tuple[Floats, Bools]:
    spans = np.empty((len(points), 4))  # Shares in view, the ratio of depths, and pieces.
    total = 0
    for row in range(len(points)):
        spans[row, 3] = 0
        if joined[row] and max(points[row, STRENGTH], points[row + 1, STRENGTH]) > 0:
            _clip(points, camera, others, other_camera, row, longest, spans)
            total += int(spans[row, 3]) + 1
    places, links = np.empty(total), np.empty(total, np.bool_)
    size = 0
    for row in range(len(points)):
        low, high, ratio, pieces = spans[row, 0], spans[row, 1], spans[row, 2], int(spans[row, 3])
        if pieces == 0:
            continue
        if size == 0 or places[size - 1] != row + low:
            places[size] = row + low
            size += 1
        for piece in range(1, pieces + 1):
            share = piece / (piece + (pieces - piece) * ratio)  # Even steps in the image.
            places[size], links[size - 1] = row + low + share * (high - low), True
            size += 1
        links[size - 1] = False
    return places[:size], links[:size]


@inner
def _clip(
    points: Floats,
    camera: Camera,
    others: Floats,
    other_camera: Camera,
    row: int,
    longest: float,
    spans: Floats,
) -> None:
    part = int(points[row, PART])
    a = homogeneous(camera, part, vector(points, row, POSITION))
    b = homogeneous(camera, part, vector(points, row + 1, POSITION))
    before = _margins(camera, a, homogeneous(other_camera, part, vector(others, row, POSITION)))
    after = _margins(camera, b, homogeneous(other_camera, part, vector(others, row + 1, POSITION)))
    low, high = 0.0, 1.0
    for side in range(len(before)):
        start, end = before[side], after[side]
        if start < 0:
            low = max(low, start / (start - end) if end > 0 else 1.0)
        elif end < 0:
            high = min(high, start / (start - end))
    if low < high:
        dx, dy, dz = b[0] - a[0], b[1] - a[1], b[2] - a[2]
        first, last = a[2] + low * dz, a[2] + high * dz
        width = (a[0] + high * dx) / last - (a[0] + low * dx) / first
        height = (a[1] + high * dy) / last - (a[1] + low * dy) / first
        spans[row, 0], spans[row, 1], spans[row, 2] = low, high, last / first
        spans[row, 3] = int(math.sqrt(width**2 + height**2) / longest) + 1


@inner
def _margins(camera: Camera, one: Vector, other: Vector) -> tuple[float, ...]:
    """Positive inside each plane of the space that either eye sees."""
    depth = min(one[2], other[2])
    width, height = (camera.half_width + MARGIN) * depth, (camera.half_height + MARGIN) * depth
    left, right = width + max(one[0], other[0]), width - min(one[0], other[0])
    return depth - camera.near, camera.far - depth, left, right, height + one[1], height - one[1]


@compiled
def simplify(spots: Floats, others: Floats, points: Floats, joined: Bools) -> Bools:
    """Which points to keep so that both eyes' lines hold their shape with few segments."""
    keep = np.empty(len(spots), np.bool_)
    anchor = 0
    for i in range(len(spots)):
        keep[i] = i == 0 or not joined[i - 1] or not joined[i]
        if not keep[i] and _distance2(spots, anchor, i) > SHORTEST**2:
            keep[i] = (
                _distance2(spots, anchor, i + 1) > LONGEST**2
                or abs(points[i + 1, STRENGTH] - points[anchor, STRENGTH]) > 0.3
                or _strays(spots, anchor, i + 1)
                or _strays(others, anchor, i + 1)
            )
        if keep[i]:
            anchor = i
    return keep


@inner
def _distance2(spots: Floats, a: int, b: int) -> float:
    return float((spots[b, 0] - spots[a, 0]) ** 2 + (spots[b, 1] - spots[a, 1]) ** 2)


@inner
def _strays(spots: Floats, first: int, last: int) -> bool:
    """Whether a point between two others lies off the segment that joins them."""
    dx, dy = spots[last, 0] - spots[first, 0], spots[last, 1] - spots[first, 1]
    scale, dz = 1 / (dx * dx + dy * dy + 1e-12), spots[last, 2] - spots[first, 2]
    for i in range(first + 1, last):
        x, y = spots[i, 0] - spots[first, 0], spots[i, 1] - spots[first, 1]
        share = min(max((x * dx + y * dy) * scale, 0.0), 1.0)
        if (x - share * dx) ** 2 + (y - share * dy) ** 2 > DEVIATION**2:
            return True
        if abs(spots[i, 2] - spots[first, 2] - share * dz) > DEPTH_DEVIATION + abs(dz) / 2:
            return True
    return False
