"""The people of a built-in scene."""

import math
from typing import Any

import numpy as np

from stimuli.scenes.builtin.shapes import Random
from stimuli.scenes.description import CameraPath, Key, Object

LOOKS = 24
"""How many different bodies and outfits one scene draws on."""
EYE_HEIGHT = 1.6
Spot = tuple[float, float]


class Cast:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._first_look = int(random.integers(1000))
        self.people: list[Object] = []

    def add(self, clip: str, **keys: Any) -> None:
        look = self._first_look + len(self.people) % LOOKS
        height = self._random.uniform(0.94, 1.0) if look % 2 else self._random.uniform(0.99, 1.06)
        self.people.append(
            Object(
                model="person",
                seed=look,
                scale=(1, 1, 1) if clip.startswith("sit") else (height,) * 3,
                significance=1.0,
                clip=(clip,),
                clip_start=self._random.uniform(0, 14),
                contact_shadow=not clip.startswith("sit"),
                **keys,
            )
        )

    def stand(self, clip: str, spot: Spot, facing: Spot) -> None:
        heading = math.degrees(math.atan2(facing[0] - spot[0], facing[1] - spot[1]))
        self.add(clip, position=(spot[0], 0, spot[1]), rotation_deg=heading)

    def group(self, centre: Spot, bearings: tuple[float, ...], radius: float = 0.65) -> None:
        """People who talk together, at bearings in degrees from +Z towards +X."""
        for number, bearing in enumerate(np.radians(bearings)):
            spot = centre[0] + radius * math.sin(bearing), centre[1] + radius * math.cos(bearing)
            self.stand("stand" if number % 2 else "talk", spot, centre)


def tour(stops: list[tuple[float, Spot, Spot]], loop_at: float) -> CameraPath:
    """A walk through times, places, and the places where a person's chin would be looked at."""
    keys = [
        Key(time=time, position=(x, EYE_HEIGHT, z), look_at=(seen[0], 1.42, seen[1]))
        for time, (x, z), seen in stops
    ]
    return CameraPath(keys=keys, loop_at=loop_at)
