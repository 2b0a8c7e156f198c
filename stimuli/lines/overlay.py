"""Lines over a scene of rigid meshes."""

from typing import TYPE_CHECKING

import numpy as np

from protocols.drawing import DrawingSettings
from stimuli.gl import Eyes
from stimuli.stimulus import Setup
from stimuli.view import Floats, Pose, Steering, View
from stimuli.world import Elements, World

if TYPE_CHECKING:
    from stimuli.lines.artist import Artist
    from stimuli.scenes.scene import Scene


def with_lines(scene: "Scene", setup: Setup) -> World:
    """The scene, able to take conditions with lines as well."""
    return Overlay(scene, setup)


class Overlay(World):
    def __init__(self, scene: "Scene", setup: Setup) -> None:
        self.scene, self.lens, self._setup = scene, scene.lens, setup
        self.artist: Artist | None = None
        self._time = 0.0

    def prepare(self, drawing: DrawingSettings) -> None:
        if drawing.lines:
            artist = self.artist or self._hire()
            artist.prepare(drawing, self.scene.path_pose(0), self.lens, self._placements())
        self.scene.prepare(_beneath(drawing))

    def start(self, drawing: DrawingSettings) -> None:
        self._drawing = drawing
        self.scene.start(_beneath(drawing))
        if self.artist:
            self.artist.start(drawing)

    def path_pose(self, time: float) -> Pose:
        return self.scene.path_pose(time)

    def steer(self, pose: Pose, steering: Steering, time: float) -> Pose:
        return self.scene.steer(pose, steering, time)

    def advance(self, time: float) -> Elements:
        self._time = time
        return self.scene.advance(time)

    def draw_survey(self, view: View) -> None:
        self.scene.draw_survey(view)

    def draw(self, left: View, right: View, eyes: Eyes) -> None:
        shaded = self._drawing.surface_shading != "none"
        if shaded:
            self.scene.draw(left, right, eyes)
        if self.artist and self._drawing.lines:
            # The scene draws distant things coarsely, so its depth would not fit the lines.
            placements = self._placements()
            for eye, view in enumerate((left, right)):
                if not shaded:
                    self.artist.solid.clear(eye)
                self.artist.solid.draw_depth(eye, view, placements)
            self.artist.draw(left, right, placements)

    def rivalry(self, left: View, right: View, eyes: Eyes) -> float | None:
        if not (self.artist and self._drawing.lines):
            return None
        self.draw(left, right, eyes)
        return self.artist.rivalry()

    def _hire(self) -> "Artist":
        from stimuli.lines.artist import Artist
        from stimuli.lines.meshes import refuse_too_many
        from stimuli.lines.surface import assemble, surface_of

        self._parts = self.scene.rigid_parts()
        refuse_too_many([part.mesh for part in self._parts], self._setup.content.source)
        self.artist = Artist(self._setup, assemble([surface_of(p.mesh) for p in self._parts]))
        return self.artist

    def _placements(self) -> Floats:
        return np.array([part.transform(self._time) for part in self._parts], float)


def _beneath(drawing: DrawingSettings) -> DrawingSettings:
    """What the scene itself is asked to draw."""
    return DrawingSettings(shading="toon" if drawing.shading == "toon" else "lit")
