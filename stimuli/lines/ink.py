"""Drawing strokes as ribbons, with hidden parts removed against each eye's depth.

A line on a smooth surface lies a little inside the mesh's own outline, so its depth says little.
Instead two probes are tested, one lifted off each side of the surface, and the line is visible
where either is. On a solid the inner probe is always hidden.
"""

import math

import moderngl
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from stimuli.gl import Eyes, shader
from stimuli.lines.brushes import MAX_TEXTURE_SIDE, Brush
from stimuli.lines.linking import direction
from stimuli.lines.polylines import (
    NORMAL,
    PART,
    POSITION,
    SLACK,
    Bools,
    compiled,
    dot,
    inner,
    vector,
)
from stimuli.lines.screen import Camera, homogeneous, pixel_size, project
from stimuli.lines.strokes import COORDINATE, OPACITY, TO_END, Strokes, tangent
from stimuli.view import Floats

LIFT, BIAS = 1.25, 3.5
"""In pixels: how far a probe is lifted off the surface, and brought toward the eye."""
TIP = 0.3
"""The share of a stroke's width that is left at its ends."""

Ribbons = NDArray[np.float32]


class Ink:
    def __init__(self, ctx: moderngl.Context, eyes: Eyes) -> None:
        self._ctx, self._eyes = ctx, eyes
        self._program = ctx.program(
            shader(__package__, "stroke.vert.glsl"), shader(__package__, "stroke.frag.glsl")
        )
        self._program["size"] = eyes.size
        self._program["depths"] = 0
        self._program["brush"] = 1
        self._papers = [ctx.framebuffer(image) for image in eyes.images]
        self._buffers = [ctx.buffer(reserve=4096, dynamic=True) for _ in range(2)]
        layout = "2f 3f 3f 4f 2f", "position", "outer_probe", "inner_probe", "mark", "seam"
        self._arrays = [ctx.vertex_array(self._program, [(b, *layout)]) for b in self._buffers]
        self._compare = ctx.sampler(repeat_x=False, repeat_y=False, compare_func="<=")

    def texture(self, brush: Brush) -> moderngl.Texture:
        """The brush's picture, filtered to about the size at which it is drawn."""
        # Ink is judged by eye, so it is stored as the light that it takes from white paper.
        cover = Image.fromarray(np.round(255 * (1 - (1 - brush.ink) ** 2.2)).astype(np.uint8))
        texels = 1.5 / pixel_size(self._eyes.size)
        length = min(math.ceil(texels * (brush.period or 1)), MAX_TEXTURE_SIDE)
        cover = cover.resize((length, math.ceil(texels * brush.width)), Image.Resampling.HAMMING)
        texture = self._ctx.texture(cover.size, 1, cover.tobytes())
        texture.repeat_y = False
        return texture

    def draw(
        self, eye: int, strokes: Strokes, camera: Camera, brush: Brush, texture: moderngl.Texture
    ) -> None:
        points, joined = strokes.lines
        ribbons = _ribbons(
            *(project(points, camera), probes(points, camera), strokes.marks, joined, camera),
            *(brush.width, brush.period or 1.0, brush.taper),
        )
        if not len(ribbons):
            return
        self._buffers[eye].orphan(max(self._buffers[eye].size, ribbons.nbytes))
        self._buffers[eye].write(ribbons)
        self._papers[eye].use()
        self._ctx.enable_only(moderngl.BLEND)
        self._ctx.blend_func = moderngl.SRC_ALPHA, moderngl.ONE_MINUS_SRC_ALPHA
        self._eyes.depths[eye].use(0)
        self._compare.use(0)
        texture.use(1)
        self._arrays[eye].render(moderngl.TRIANGLE_STRIP, len(ribbons))
        self._compare.clear(0)
        self._ctx.disable(moderngl.BLEND)


@compiled
def probes(points: Floats, camera: Camera) -> Floats:
    """(n, 6): both probes of each point, as a pixel's coordinates and a depth buffer's value."""
    found = np.empty((len(points), 6))
    for i in range(len(points)):
        part = int(points[i, PART])
        (x, y, z), normal = vector(points, i, POSITION), vector(points, i, NORMAL)
        pixel = camera.pixel / camera.focal
        lift = LIFT * pixel * homogeneous(camera, part, (x, y, z))[2] / camera.scales[part]
        for side in range(2):
            height = -lift if side else lift + 3 * points[i, SLACK]
            height /= math.sqrt(dot(normal, normal) + 1e-12)
            lifted = x + height * normal[0], y + height * normal[1], z + height * normal[2]
            across, up, depth = homogeneous(camera, part, lifted)
            found[i, 3 * side] = (across / depth + camera.half_width) / camera.pixel
            found[i, 3 * side + 1] = (up / depth + camera.half_height) / camera.pixel
            nearness = camera.near / (depth * (1 - BIAS * pixel))
            found[i, 3 * side + 2] = (1 - nearness) * camera.far / (camera.far - camera.near)
    return found


@compiled
def _ribbons(
    spots: Floats,
    tests: Floats,
    marks: Floats,
    joined: Bools,
    camera: Camera,
    width: float,
    period: float,
    taper: float,
) -> Ribbons:
    """One triangle strip, in pixels. The ends of each stroke are doubled to part it from others."""
    rows = np.empty((3 * len(spots), 14), np.float32)
    size = count = 0
    for i in range(len(spots)):
        first, last = i == 0 or not joined[i - 1], not joined[i]
        x, y, stretch = _mitre(spots, joined, i, first, last)
        grown = min(marks[i, TO_END] / taper, 1.0) if taper else 1.0
        half = width / 2 / camera.pixel * (TIP + (1 - TIP) * grown * (2 - grown))
        half *= 0.5 + 0.5 * marks[i, OPACITY]
        cap = 0.0 if taper or marks[i, TO_END] > 0 else half * (int(last) - int(first))
        count = 0 if first else count + 1
        jump = 0.0 if first else _jump(spots, marks, i) / period
        for corner in range(-int(first), 2 + int(last)):
            side = (half + 0.5) * (1 if corner > 0 else -1)
            out = side * stretch
            rows[size, 0] = (spots[i, 0] + camera.half_width) / camera.pixel - y * out + x * cap
            rows[size, 1] = (spots[i, 1] + camera.half_height) / camera.pixel + x * out + y * cap
            for column in range(6):
                rows[size, 2 + column] = tests[i, column]
            rows[size, 8], rows[size, 9] = marks[i, COORDINATE] / period, side
            rows[size, 10], rows[size, 11] = half, marks[i, OPACITY]
            rows[size, 12], rows[size, 13] = count, jump
            size += 1
    return rows[:size]


@inner
def _jump(spots: Floats, marks: Floats, i: int) -> float:
    """How much of the texture's advance to a point is more than stretching can explain."""
    length = math.sqrt((spots[i, 0] - spots[i - 1, 0]) ** 2 + (spots[i, 1] - spots[i - 1, 1]) ** 2)
    advance = float(marks[i, COORDINATE] - marks[i - 1, COORDINATE])
    return advance - min(max(advance, 0.6 * length), 1.5 * length)


@inner
def _mitre(
    spots: Floats, joined: Bools, i: int, first: bool, last: bool
) -> tuple[float, float, float]:
    """A stroke's direction at a point, and how much wider a bend makes it there."""
    x, y = tangent(spots, joined, i)
    if first or last:
        return x, y, 1.0
    ax, ay = direction(spots, i, i + 1)
    bx, by = direction(spots, i - 1, i)
    return x, y, 1 / max((x * (ax + bx) + y * (ay + by)) / 2, 0.7)
