"""What pyglet does not offer, asked of the window system itself."""

import ctypes
import sys
from typing import Any

from stimuli.gl import Size

if sys.platform == "win32":
    from ctypes import wintypes

    def sizes(handle: Any) -> tuple[Size, Size]:
        """The window's size and the desktop's. pyglet stops tracking these in full screen."""
        user32, rect = ctypes.windll.user32, wintypes.RECT()
        user32.GetClientRect(wintypes.HWND(handle._hwnd), ctypes.byref(rect))
        virtual_width, virtual_height = 78, 79
        desktop = user32.GetSystemMetrics(virtual_width), user32.GetSystemMetrics(virtual_height)
        return (rect.right, rect.bottom), desktop

    def mark_repeats(handle: Any) -> None:
        """Windows marks repeated keys already, and pyglet drops them."""

    def forget_keys(handle: Any) -> None:
        """pyglet keeps no list of held keys on Windows."""

else:

    def sizes(handle: Any) -> tuple[Size, Size]:
        """The window's size and the desktop's. pyglet stops tracking these in full screen."""
        from pyglet.libs.x11 import xlib

        def size(window: int) -> Size:
            attributes = xlib.XWindowAttributes()
            xlib.XGetWindowAttributes(handle._x_display, window, ctypes.byref(attributes))
            return attributes.width, attributes.height

        return size(handle._window), size(xlib.XRootWindow(handle._x_display, handle._x_screen_id))

    def mark_repeats(handle: Any) -> None:
        """Stop X11 from sending a release before each repeat of a held key.

        pyglet asks for this on its first connection only, and PsychoPy opens a second.
        """
        from pyglet.window.xlib import XkbSetDetectableAutoRepeat

        XkbSetDetectableAutoRepeat(handle._x_display, 1, ctypes.byref(ctypes.c_int()))

    def forget_keys(handle: Any) -> None:
        """A key released in another window would have its next press taken for a repeat."""
        handle.pressed_keys.clear()
