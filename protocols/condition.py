"""One way of showing the contents."""

from protocols.camera import CameraSettings
from protocols.drawing import DrawingSettings


class Condition(CameraSettings, DrawingSettings):
    label: str | None = None
    """The condition's name in reports. Participants never see it."""
