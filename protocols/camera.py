"""A condition's keys for camera control."""

from typing import Literal

from pydantic import PositiveFloat

from protocols.files import Settings


class CameraSettings(Settings):
    camera: str = "drc"
    """naive, drc, dadc, fixed, mono, or your own controller as "file.py:Class"."""
    variant: Literal["corrected", "printed"] = "corrected"
    """DADC as its paper describes it, or with the equations as printed there."""
    solver: Literal["exact", "isres"] = "exact"
    """How DADC's energy is minimised."""
    max_distance: PositiveFloat = 30.0
    """DADC ignores significant elements farther than this many metres."""
    max_interaxial: PositiveFloat = 0.5
    """The widest separation of the cameras, in metres."""
    interaxial: PositiveFloat | None = None
    """For the fixed camera: the separation in metres."""
    convergence: PositiveFloat | None = None
    """For the fixed camera: the distance in metres that appears on the screen's plane."""
    disparity_range: tuple[float, float] | None = None
    """For the fixed camera, instead: the near and far disparity, in screen widths."""
