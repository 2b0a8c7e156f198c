"""The depth survey: a centre-eye pass, wider than the picture, reduced on the GPU."""

import math
from dataclasses import dataclass, replace
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from stimuli.gl import Size, pixel_pass, shader
from stimuli.view import Floats, Pose, Stereo, View
from stimuli.world import World

MARGIN = 0.1
"""How far the survey looks past each side, in screen widths. An eye sees a point that far out only
if its disparity is twice as much."""
TILE = (4, 32)
"""The pixels that one fragment of the reduction stands for."""
MASK_BITS = 128


@dataclass(frozen=True)
class Depths:
    """The surfaces that the survey found, by upright strips. Empty strips are left out."""

    near: Floats
    far: Floats
    outside: Floats
    """How far each strip lies past the side of the centre view, in screen widths; 0 within it."""
    visible: NDArray[np.bool_]
    """For each element, whether any of its pixels in the centre view passed the depth test."""

    def within(self, reach: float) -> tuple[float, float] | None:
        """The nearest and farthest depth, up to `reach` screen widths past the sides."""
        strips = self.outside <= reach
        if not strips.any():
            return None
        return float(self.near[strips].min()), float(self.far[strips].max())

    def seen(self, stereo: Stereo, focal: float, reach: float) -> tuple[float, float] | None:
        """As `within`, with whatever these cameras bring into an eye's view from farther out."""
        depth, outside = np.append(self.near, self.far), np.tile(self.outside, 2)
        shift = focal * stereo.interaxial * np.abs(1 / stereo.convergence - 1 / depth) / 2
        depth = depth[(outside <= reach) | (outside < shift * (1 - 1e-9))]
        return (float(depth.min()), float(depth.max())) if depth.size else None

    def widest(self, convergence: float, focal: float, d_min: float, d_max: float) -> float:
        """The widest separation at which all that either eye sees is within the range.

        A surface beside the view may have any disparity that does not yet bring it into sight.
        """
        before = (
            focal * (1 / self.near - 1 / convergence) / np.maximum(2 * self.outside, -d_min + _TINY)
        )
        behind = (
            focal * (1 / convergence - 1 / self.far) / np.maximum(2 * self.outside, d_max + _TINY)
        )
        return 1 / float(max(before.max(initial=_TINY), behind.max(initial=_TINY)))


_TINY = 1e-30


class Survey:
    """Finds the depth extrema and the visible elements, at the resolution of the eyes' images."""

    def __init__(self, ctx: moderngl.Context, size: Size) -> None:
        self._ctx = ctx
        width, height = size
        margin = math.ceil(MARGIN * width / TILE[0]) * TILE[0]
        wide = (width + 2 * margin, height)
        self._zoom, self._aspect = width / wide[0], wide[0] / height
        self._picture = ctx.texture(wide, 2, dtype="f4")
        self._target = ctx.framebuffer(self._picture, ctx.depth_renderbuffer(wide))

        columns, rows = (math.ceil(n / step) for n, step in zip(wide, TILE, strict=True))
        self._tiles = ctx.texture((columns, rows), 4, dtype="f4")
        self._extrema = ctx.framebuffer(self._tiles)
        self._masks = ctx.framebuffer(ctx.texture((columns, rows), 4, dtype="u4"))
        self._reduce, self._mark = (
            pixel_pass(ctx, shader(__package__, name).replace("TILE", f"ivec2{TILE}"))
            for name in ("extrema.glsl", "elements.glsl")
        )
        self._mark.program["tiles"] = 1

        left = np.arange(columns) * TILE[0] - margin
        past = np.maximum(-(left + TILE[0]), left - width)
        self._inside = past < 0
        self._outside = np.maximum(past, 0) / width

    def take(self, world: World, pose: Pose, elements: int) -> Depths:
        """Survey the world where it now is."""
        lens = replace(world.lens, focal=world.lens.focal * self._zoom)
        self._target.use()
        self._target.clear()
        self._ctx.enable_only(moderngl.DEPTH_TEST)
        world.draw_survey(View(pose, lens, self._aspect))

        self._ctx.enable_only(moderngl.NOTHING)
        self._picture.use(0)
        tiles = self._run(self._reduce, self._extrema, "f4")
        far = tiles[..., 1].max(axis=0).astype(float)
        near = tiles[..., 0].min(axis=0).astype(float)
        filled = far > 0
        visible = self._visible(tiles[:, self._inside, 2:].astype(int), elements)
        return Depths(near[filled], far[filled], self._outside[filled], visible)

    def _visible(self, extremes: NDArray[np.int_], elements: int) -> NDArray[np.bool_]:
        """From each tile's lowest and highest element, and a second look at those between."""
        seen = np.zeros(elements + MASK_BITS + 1, bool)
        low, high = extremes[extremes[..., 1] > 0].T
        seen[low] = seen[high] = True
        mixed = high - low > 1
        if mixed.any():
            self._tiles.use(1)
            for first in range(low[mixed].min() + 1, high[mixed].max(), MASK_BITS):
                self._mark.program["first"] = first
                masks = self._run(self._mark, self._masks, "u4")[:, self._inside]
                bits = np.bitwise_or.reduce(masks, axis=(0, 1)).view(np.uint8)
                seen[first : first + MASK_BITS] |= np.unpackbits(bits, bitorder="little") > 0
        return seen[1 : elements + 1]

    @staticmethod
    def _run(step: moderngl.VertexArray, target: moderngl.Framebuffer, dtype: str) -> NDArray[Any]:
        target.use()
        step.render()
        values = np.frombuffer(target.read(components=4, dtype=dtype), dtype)
        return values.reshape(target.height, target.width, 4)
