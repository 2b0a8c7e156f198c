"""The paper's Algorithm 1: following each line pixel along its scanline through sample viewpoints.

Every viewpoint's lines are drawn into an image, hidden ones included. A shader then takes each
point of one eye's lines from image to image, and the same is done back from the other eye.
"""

from dataclasses import replace

import moderngl
import numpy as np

from stimuli.gl import Size, shader
from stimuli.lines.extract import extract
from stimuli.lines.polylines import Lines, StereoLines
from stimuli.lines.screen import Camera, camera_of, project, sample
from stimuli.lines.surface import Surface
from stimuli.view import Floats, View

STATE = 5
"""A tracked point is x and y in pixels, depth, which way its line runs, and its last match."""
LOST, OUT_OF_VIEW = -1, -2


class Search:
    def __init__(
        self, ctx: moderngl.Context, size: Size, surface: Surface, viewpoints: int
    ) -> None:
        self._ctx, self._size, self._surface = ctx, size, surface
        self._images = [ctx.texture(size, 4, dtype="f4") for _ in range(viewpoints + 1)]
        nearest_first = ctx.depth_renderbuffer(size)
        self._targets = [ctx.framebuffer(image, nearest_first) for image in self._images]
        self._segments, *self._states = (ctx.buffer(reserve=4096, dynamic=True) for _ in range(3))
        marking = ctx.program(
            shader(__package__, "mark.vert.glsl"), shader(__package__, "mark.frag.glsl")
        )
        marking["size"] = size
        self._marking = ctx.vertex_array(marking, [(self._segments, "4f 1f", "point", "index")])
        self._step = ctx.program(
            shader(__package__, "search.vert.glsl"), varyings=("next_point", "next_match")
        )
        self._steps = [
            ctx.vertex_array(self._step, [(state, "4f 1f", "point", "match")])
            for state in self._states
        ]

    def lines(self, left: View, right: View, placements: Floats) -> StereoLines:
        """Each eye's own lines, less the points that were lost on the way to the other eye."""
        offsets = np.linspace(left.offset, right.offset, len(self._images))
        ends = []
        for index, offset in enumerate(offsets):
            camera = camera_of(replace(left, offset=offset), placements, self._size)
            lines = extract(self._surface, camera.eyes).lines
            at_eye = index in (0, len(offsets) - 1)
            if at_eye:
                lines = lines.at(*sample(lines, camera, lines, camera, camera.pixel))
            states = _states(lines, camera)
            self._mark(self._targets[index], states, lines, camera)
            if at_eye:
                ends.append((lines, states))
        self._step["focal"] = camera.focal / camera.pixel
        self._step["convergence"] = 1 / left.convergence
        stride = offsets[1] - offsets[0]
        forth = self._track(ends[0][1], self._images[1:], stride)
        back = self._track(ends[1][1], self._images[-2::-1], -stride)
        kept = _erase(ends[0][0], forth, back), _erase(ends[1][0], back, forth)
        return StereoLines(*kept, sources=back)

    def _mark(
        self, target: moderngl.Framebuffer, states: Floats, lines: Lines, camera: Camera
    ) -> None:
        """Draw lines so that each pixel holds the index and the depth of the nearest."""
        first = np.flatnonzero(lines.joined)
        segments = states[np.c_[first, first + 1]]
        segments[:, 1, 3] = segments[:, 0, 3]
        segments = segments[segments[..., 2].min(axis=1) >= camera.near]
        target.use()
        target.clear()
        self._ctx.enable_only(moderngl.DEPTH_TEST)
        self._marking.program["near"] = camera.near
        if _fill(self._segments, segments):
            self._marking.render(moderngl.LINES, 2 * len(segments))

    def _track(self, states: Floats, images: list[moderngl.Texture], stride: float) -> Floats:
        """Each point's match in the last image."""
        if not all(_fill(buffer, states) for buffer in self._states):
            return np.empty(0)
        self._step["stride"] = stride
        for index, image in enumerate(images):
            image.use(0)
            result = self._states[1 - index % 2]
            self._steps[index % 2].transform(result, moderngl.POINTS, len(states))
        found = np.frombuffer(result.read(4 * states.size), np.float32)
        return found[STATE - 1 :: STATE].astype(float)


def _states(lines: Lines, camera: Camera) -> Floats:
    spots = project(lines.points, camera)
    states = np.empty((len(spots), STATE))
    states[:, :2] = (
        spots[:, :2] + np.array([camera.half_width, camera.half_height])
    ) / camera.pixel
    states[:, 2] = np.exp(spots[:, 2] / camera.focal)
    start = np.arange(len(spots)) - ~lines.joined
    step = spots[start + 1] - spots[start]
    states[:, 3] = np.arctan2(step[:, 1], step[:, 0])
    states[:, 4] = np.arange(len(spots))
    return states


def _fill(buffer: moderngl.Buffer, rows: Floats) -> bool:
    data = rows.astype(np.float32)
    buffer.orphan(max(buffer.size, data.nbytes))
    buffer.write(data.tobytes())
    return data.size > 0


def _erase(lines: Lines, matches: Floats, returns: Floats) -> Lines:
    """Erase the points that found no partner, or one that is erased itself."""
    kept, found = matches == OUT_OF_VIEW, matches >= 0
    kept[found] = returns[np.round(matches[found]).astype(int)] != LOST
    return Lines(lines.points, lines.joined & kept & np.roll(kept, -1))
