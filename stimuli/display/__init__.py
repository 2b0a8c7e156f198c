"""From two eye images to what a stereo display needs, and the counting of its refreshes."""

from stimuli.display.compositor import Compositor

__all__ = ["Compositor"]
