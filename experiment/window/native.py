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

    def set_up_keys(handle: Any) -> None:
        """Windows marks repeated keys and composes accents already."""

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

    def set_up_keys(handle: Any) -> None:
        """Tell a held key's repeats from presses, and let a dead key put its accent on a letter."""
        from pyglet.libs.x11 import xlib
        from pyglet.window.xlib import XkbSetDetectableAutoRepeat

        # pyglet asks for this on its first connection only, and PsychoPy opens a second.
        XkbSetDetectableAutoRepeat(handle._x_display, 1, ctypes.byref(ctypes.c_int()))
        # pyglet composes the keys of its outer window, but they arrive at the inner one.
        inner = ctypes.c_ulong(handle._view)
        xlib.XSetICValues(handle._x_ic, b"focusWindow", inner, None)

    def forget_keys(handle: Any) -> None:
        """A key released in another window would have its next press taken for a repeat."""
        handle.pressed_keys.clear()
