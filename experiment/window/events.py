"""The keyboard and the mouse, as a list of events and a little state."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from experiment.window import native
from experiment.window.backend import pyglet
from stimuli.gl import Size


@dataclass(frozen=True)
class Key:
    """A fresh press, never a repeat."""

    name: str


@dataclass(frozen=True)
class Text:
    """A typed character. It follows the press of its key, and repeats while that is held."""

    text: str


@dataclass(frozen=True)
class Click:
    """A press of the main button, in drawing coordinates."""

    x: float
    y: float


@dataclass(frozen=True)
class Closed:
    """A request to close the window."""


Event = Key | Text | Click | Closed

UNLOCKED_KEYPAD = "insert end down page_down left begin right home up page_up".split()  # noqa: SIM905
"""What X11 calls the keypad's digits while Num Lock is off."""
ALIASES = {
    "enter": "return",
    "num_enter": "return",
    "num_next": "3",
    "num_prior": "9",
    **{f"num_{digit}": str(digit) for digit in range(10)},
    **{f"num_{name}": str(digit) for digit, name in enumerate(UNLOCKED_KEYPAD)},
}


def key_name(symbol: int) -> str:
    name: str = pyglet.window.key.symbol_string(symbol).lower().lstrip("_")
    return ALIASES.get(name, name)


class Input:
    """Handles a pyglet window's events. Returning True keeps them from PsychoPy's own buffers.

    The whole window maps to the whole eye image, so the pointer never jumps in a packed mode.
    """

    def __init__(self, handle: Any, window_size: Size, eye_size: Size) -> None:
        self._handle, self._window_size, self._eye_size = handle, window_size, eye_size
        self._events: list[Event] = []
        self._position = (window_size[0] // 2, window_size[1] // 2)
        self._moved = (0.0, 0.0)
        self._looking = False
        self.held: set[str] = set()
        self.button_down = False
        self._utf16 = codecs.getincrementaldecoder("utf-16-le")("replace")
        native.set_up_keys(handle)
        handle.push_handlers(self)

    @property
    def pointer(self) -> tuple[float, float]:
        x, y = (
            (min(max(position / window, 0.0), 1.0) - 0.5) * eye
            for position, window, eye in zip(
                self._position, self._window_size, self._eye_size, strict=True
            )
        )
        return x, y

    def take_events(self) -> list[Event]:
        self._handle.dispatch_events()
        events, self._events = self._events, []
        return events

    def take_movement(self) -> tuple[float, float]:
        self._handle.dispatch_events()
        moved, self._moved = self._moved, (0.0, 0.0)
        return moved

    @contextmanager
    def looking(self) -> Iterator[None]:
        self._handle.dispatch_events()
        self._looking = True
        self._handle.set_exclusive_mouse(True)
        self._handle.get_location()  # A round trip, after which the jump to the centre has arrived.
        self.take_movement()
        self._handle._mouse_in_window = True  # X11 reports the capture as leaving the window.
        try:
            yield
        finally:
            self._handle.set_exclusive_mouse(False)
            self._handle.set_mouse_visible(False)
            self._handle.set_mouse_position(*self._position)
            self._looking = False

    def on_key_press(self, symbol: int, modifiers: int) -> bool:
        name = key_name(symbol)
        self.held.add(name)
        self._events.append(Key(name))
        return True

    def on_key_release(self, symbol: int, modifiers: int) -> bool:
        self.held.discard(key_name(symbol))
        return True

    def on_text(self, text: str) -> bool:
        """Windows sends an emoji or a rare Chinese character in two halves, which are no text."""
        text = self._utf16.decode(text.encode("utf-16-le", "surrogatepass"))
        if text not in ("", "\r"):
            self._events.append(Text(text))
        return True

    def on_mouse_motion(self, x: int, y: int, dx: int, dy: int) -> bool:
        if self._looking:
            self._moved = (self._moved[0] + int(dx), self._moved[1] + int(dy))
        else:
            self._position = (int(x), int(y))
        return True

    def on_mouse_drag(self, x: int, y: int, dx: int, dy: int, buttons: int, modifiers: int) -> bool:
        return self.on_mouse_motion(x, y, dx, dy)

    def on_mouse_press(self, x: int, y: int, button: int, modifiers: int) -> bool:
        self.on_mouse_motion(x, y, 0, 0)
        if button == pyglet.window.mouse.LEFT:
            self.button_down = True
            self._events.append(Click(*self.pointer))
        return True

    def on_mouse_release(self, x: int, y: int, button: int, modifiers: int) -> bool:
        if button == pyglet.window.mouse.LEFT:
            self.button_down = False
        return True

    def on_deactivate(self) -> None:
        self.held.clear()
        self.button_down = False
        native.forget_keys(self._handle)

    def on_close(self) -> bool:
        self._events.append(Closed())
        return True

    def on_resize(self, width: int, height: int) -> bool:
        """PsychoPy would change the projection here."""
        return True
