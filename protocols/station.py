"""What a study runs on: the screen, the seat and the stereo display."""

from typing import Self

from pydantic import Field, PositiveFloat, PositiveInt, model_validator

from protocols.files import Settings
from protocols.geometry import EYE_SEPARATION, Viewing
from protocols.names import Anaglyph, DisplayMode, Glasses


class Display(Settings):
    mode: DisplayMode = "anaglyph"
    """How the two eyes' images reach the screen."""
    swap_eyes: bool = False
    anaglyph: Anaglyph = "dubois"
    glasses: Glasses = "red-cyan"

    def eye_size(self, window_px: tuple[int, int]) -> tuple[int, int]:
        """The size at which each eye's image is drawn."""
        width, height = window_px
        return (width // 2, height) if self.mode == "dual" else (width, height)


class Station(Settings):
    name: str = "station"
    screen: int = Field(0, ge=0)
    """Which screen, counted from 0."""
    size_px: tuple[PositiveInt, PositiveInt]
    """The width and height of the window's framebuffer."""
    screen_width: float = Field(ge=0.05, le=30)
    """The width in metres of the picture that each eye sees."""
    distance: float = Field(ge=0.1, le=40)
    """From the eyes to the screen, in metres."""
    refresh_hz: PositiveFloat = 60.0
    display: Display = Display()
    station_number: PositiveInt = 1
    """Which of the stations that share a design this is."""
    station_count: PositiveInt = 1
    """How many stations share the design."""

    @model_validator(mode="after")
    def _one_of_the_stations(self) -> Self:
        if self.station_number > self.station_count:
            raise ValueError(f"station_number: at most station_count ({self.station_count})")
        return self

    def viewing(self, eye_separation: float = EYE_SEPARATION) -> Viewing:
        width_px = self.display.eye_size(self.size_px)[0]
        return Viewing(self.screen_width, self.distance, width_px, eye_separation)


ASSUMED = Station(name="assumed", size_px=(1280, 720), screen_width=0.354, distance=0.7)
"""The station of a pilot: a window on a 24-inch desktop monitor, with red/cyan glasses."""
