"""The exact test of epipolar slidability: a walk along the mesh's cut with the epipolar plane.

As the viewpoint moves from the left eye (t = 0) to the right (t = 1), a line's field at any point
of the mesh is linear in t for contours and quadratic for suggestive contours. So the times at which
the zero passes each edge of the cut are known, and it is followed from face to face until t = 1,
or until it meets a zero coming the other way and both vanish.
"""

import math
from typing import NamedTuple

from stimuli.lines.extract import bend
from stimuli.lines.polylines import (
    CONTOUR,
    KIND,
    NORMAL,
    PART,
    POSITION,
    SUGGESTIVE,
    Vector,
    cross,
    dot,
    inner,
    minus,
    mix,
    subroutine,
    vector,
)
from stimuli.lines.surface import Indices, Table
from stimuli.view import Floats

NONE = -1.0
LONGEST_WALK = 400
"""In faces, as are the next two."""
NOISE_REACH = 4
"""How far past a fold in t* a contour may come to rest, if the fold is only roughness."""
FOLD_REACH = 2
"""How far from a fold in t* the curvature may put the suggestive contour that takes over."""
TANGENT = 0.25
"""The sine of the angle within which the surface counts as tangent to the epipolar plane."""
SCANLINE = 2.5e-4
"""Points this few radians apart in height are on one scanline."""
DRIFT = 0.02
"""Where the surface is tangent, its facets may part them by this share of the interaxial too."""


class Ground(NamedTuple):
    """The mesh with both eyes' lines on it."""

    vertices: Table
    faces: Indices
    across: Indices
    left_eyes: Floats
    left_fields: Floats
    left_points: Floats
    left_hosts: Indices
    right_eyes: Floats
    right_fields: Floats
    right_points: Floats
    right_segments: Indices


class Cut(NamedTuple):
    origin: Vector
    normal: Vector
    baseline: Vector


Quadratic = tuple[float, float, float]


@subroutine
def partner(ground: Ground, row: int, share: float) -> float:
    """Where a point of a left segment slides to, as a fractional index of right points, or NONE."""
    points, part = ground.left_points, int(ground.left_points[row, PART])
    origin = mix(vector(points, row, POSITION), vector(points, row + 1, POSITION), share)
    normal = mix(vector(points, row, NORMAL), vector(points, row + 1, NORMAL), share)
    eye = vector(ground.left_eyes, part, 0)
    baseline, view = minus(vector(ground.right_eyes, part, 0), eye), minus(eye, origin)
    up = cross(view, baseline)
    face, kind = ground.left_hosts[row], int(points[row, KIND])
    tangent = dot(up, normal) ** 2 > (1 - TANGENT**2) * dot(up, up) * dot(normal, normal)
    slack = SCANLINE**2 * dot(view, view)
    if tangent:
        slack = max(slack, DRIFT**2 * dot(baseline, baseline))
    # A line that runs along a scanline has no clear cut with the epipolar plane. The plane of the
    # view ray and the normal does cut it, and the partner counts if it is on the same scanline.
    for radial in (tangent, not tangent):
        found = _slide(
            ground, Cut(origin, cross(view, normal) if radial else up, baseline), face, kind
        )
        if found != NONE:
            rise = dot(up, minus(position(ground.right_points, found), origin))
            if rise**2 <= slack * dot(up, up):
                return found
    return NONE


@inner
def position(points: Floats, place: float) -> Vector:
    row = int(place)
    return mix(vector(points, row, POSITION), vector(points, row + 1, POSITION), place - row)


@inner
def _slide(ground: Ground, cut: Cut, face: int, kind: int) -> float:
    behind, ahead = _edge(ground, cut, face, False), _edge(ground, cut, face, True)
    if ahead < 0:
        return NONE
    start = _field(ground, cut, ahead, kind)[0]
    if (start > 0) == (_field(ground, cut, behind, kind)[0] > 0):
        return NONE
    sign = 1.0 if start > 0 else -1.0
    face, time = _follow(ground, cut, face, kind, sign, 0.0)
    found = _locate(ground, cut, face, kind) if time >= 1 else NONE
    if found != NONE:
        return found
    if kind == SUGGESTIVE:
        return _grown_contour(ground, cut, face, sign > 0)
    found = _step_over(ground, cut, face, sign)
    face = _successor(ground, cut, face, sign, time) if found == NONE else -1
    if face < 0:
        return found
    face, time = _follow(ground, cut, face, SUGGESTIVE, sign, time)
    return _locate(ground, cut, face, SUGGESTIVE) if time >= 1 else NONE


@inner
def _step_over(ground: Ground, cut: Cut, face: int, sign: float) -> float:
    """The right eye's contour just beyond a fold that is too narrow for the mesh to resolve."""
    forward = _at(_field(ground, cut, _edge(ground, cut, face, True), CONTOUR), 1.0) * sign < 0
    for _ in range(NOISE_REACH + 1):
        edge = _edge(ground, cut, face, forward)
        field = _field(ground, cut, edge, CONTOUR)
        if (_at(field, 1.0) * sign > 0) == forward:
            return _locate(ground, cut, face, CONTOUR)
        face = ground.across[edge] // 3
        if face < 0 or (field[0] * sign > 0) != forward:  # Another left contour comes first.
            break
    return NONE


@subroutine
def _follow(
    ground: Ground, cut: Cut, face: int, kind: int, sign: float, time: float
) -> tuple[int, float]:
    """The face and the time at which a zero ends. The field has `sign` ahead of it on the cut."""
    behind, ahead = _edge(ground, cut, face, False), _edge(ground, cut, face, True)
    back, front = _field(ground, cut, behind, kind), _field(ground, cut, ahead, kind)
    for _ in range(LONGEST_WALK):
        retreat, advance = _leaves(back, -sign, time), _leaves(front, sign, time)
        time, forward = min(retreat, advance), advance < retreat
        if time >= 1:
            return face, 1.0
        entry = ground.across[ahead if forward else behind]
        if entry < 0:
            break
        edge = _edge(ground, cut, entry // 3, forward)
        beyond = _field(ground, cut, edge, kind)
        if (_at(beyond, time) * sign > 0) != forward:
            break
        face = entry // 3
        if forward:
            behind, ahead, back, front = entry, edge, front, beyond
        else:
            behind, ahead, back, front = edge, entry, beyond, back
    return face, time


@inner
def _successor(ground: Ground, cut: Cut, face: int, sign: float, time: float) -> int:
    """The face of the suggestive contour that takes over at a fold, or -1."""
    found, reach, kind = -1, FOLD_REACH, SUGGESTIVE
    for forward in (True, False):
        here = face
        for steps in range(reach + 1):
            behind, ahead = _edge(ground, cut, here, False), _edge(ground, cut, here, True)
            back, front = _field(ground, cut, behind, kind), _field(ground, cut, ahead, kind)
            if _at(back, time) * sign < 0 < _at(front, time) * sign:
                found, reach = here, steps - 1
                break
            here = ground.across[ahead if forward else behind] // 3
            if here < 0:
                break
    return found


@inner
def _grown_contour(ground: Ground, cut: Cut, face: int, forward: bool) -> float:
    """If a suggestive contour has turned away from the right eye, the contour that now hides it."""
    if _at(_field(ground, cut, _edge(ground, cut, face, not forward), CONTOUR), 1.0) > 0:
        return NONE
    for _ in range(LONGEST_WALK):
        edge = _edge(ground, cut, face, forward)
        field = _field(ground, cut, edge, CONTOUR)
        if _at(field, 1.0) > 0:
            return _locate(ground, cut, face, CONTOUR)
        face = ground.across[edge] // 3
        if face < 0 or field[0] <= 0:  # A contour of the left eye comes first.
            break
    return NONE


@inner
def _locate(ground: Ground, cut: Cut, face: int, kind: int) -> float:
    """Where the cut meets the right eye's line in a face."""
    row = int(ground.right_segments[face, kind])
    if row < 0:
        return NONE
    start = _height(cut, vector(ground.right_points, row, POSITION))
    end = _height(cut, vector(ground.right_points, row + 1, POSITION))
    share = start / (start - end)
    return row + min(max(share, 0.0), 1 - 1e-7) if -1e-6 <= share <= 1 + 1e-6 else NONE


@inner
def _height(cut: Cut, point: Vector) -> float:
    return dot(cut.normal, minus(point, cut.origin))


@inner
def _edge(ground: Ground, cut: Cut, face: int, rising: bool) -> int:
    """The half-edge of a face that rises, or falls, through the cut's plane, or -1."""
    start = _height(cut, vector(ground.vertices, ground.faces[face, 0], POSITION)) > 0
    for i in range(3):
        end = _height(cut, vector(ground.vertices, ground.faces[face, (i + 1) % 3], POSITION)) > 0
        if start != rising and end == rising:
            return 3 * face + i
        start = end
    return -1


@inner
def _field(ground: Ground, cut: Cut, edge: int, kind: int) -> Quadratic:
    """A field where the cut crosses a half-edge, as the coefficients of 1, t and t squared."""
    a, b = ground.faces[edge // 3, edge % 3], ground.faces[edge // 3, (edge + 1) % 3]
    height = _height(cut, vector(ground.vertices, a, POSITION))
    share = height / (height - _height(cut, vector(ground.vertices, b, POSITION)))
    left, right, square = mix(_ends(ground, cut, a, kind), _ends(ground, cut, b, kind), share)
    return left, right - left - square, square


@inner
def _ends(ground: Ground, cut: Cut, vertex: int, kind: int) -> Vector:
    square = bend(ground.vertices, vertex, cut.baseline) if kind == SUGGESTIVE else 0.0
    return ground.left_fields[vertex, kind], ground.right_fields[vertex, kind], square


@inner
def _at(field: Quadratic, time: float) -> float:
    return field[0] + time * (field[1] + time * field[2])


@inner
def _leaves(field: Quadratic, sign: float, time: float) -> float:
    """The first moment from `time` on at which a field stops having `sign`."""
    constant, linear, square = sign * field[0], sign * field[1], sign * field[2]
    root = math.sqrt(linear * linear - 4 * constant * square)
    falls = 2 * constant / (root - linear) if linear < 0 else -(linear + root) / (2 * square)
    return falls if falls >= time else math.inf
