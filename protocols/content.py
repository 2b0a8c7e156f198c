"""A protocol's keys for one content: a scene, a model, a photograph or a video."""

from typing import Literal

from protocols.files import Settings
from protocols.names import Quality


class Content(Settings):
    source: str
    """A built-in name, a mesh, scene, photograph or video file, or "file.py:Class"."""
    navigation: Literal["free", "path"] = "path"
    """Whether the participant moves freely, or is carried along a path."""
    path: str = "default"
    """The name of one of the scene's camera paths, or a file recorded in the viewer."""
    seed: int = 0
    """What a built-in scene is made from."""
    quality: Quality = "high"
    """How finely a scene is drawn."""
    up: Literal["y", "z"] = "y"
    """The axis that points up in a mesh file."""
    turn_deg_s: float = 20.0
    """How fast a model turns, in degrees a second."""
