"""A condition's keys for lines, strokes and shading."""

from typing import Literal

from protocols.files import Settings
from protocols.names import LineMode, Shading


class DrawingSettings(Settings):
    lines: LineMode | None = None
    """How lines are found. Without it, none are drawn."""
    coherence: Literal["walk", "image"] = "walk"
    """For coherent lines: the exact walk on the mesh, or the paper's search in the image."""
    stroke: str = "plain"
    """plain, pencil, ink, charcoal, dashed, or an image file of your own."""
    styling: Literal["coherent", "each-eye"] = "coherent"
    """Whether the right eye's strokes take their texture from the left eye's."""
    shading: Shading | None = None
    """none, lit or toon. By default lines have none, and everything else is lit."""
