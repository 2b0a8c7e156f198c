"""The OpenGL pieces that every stimulus shares."""

import sys
from importlib.resources import files
from typing import Any

import moderngl
import numpy as np
from numpy.typing import NDArray

from protocols.errors import StudyError

Size = tuple[int, int]


def headless_context() -> moderngl.Context:
    """A context that needs no window."""
    backend: dict[str, Any] = {"backend": "egl"} if sys.platform == "linux" else {}
    try:
        return moderngl.create_context(standalone=True, require=330, **backend)
    except Exception as error:  # moderngl raises nothing more particular.
        raise StudyError(
            f"OpenGL 3.3 is not available ({error}); install the graphics card's driver,"
            " or on Debian and Ubuntu the packages libegl1, libgl1 and libgl1-mesa-dri"
        ) from error


def shader(package: str, name: str) -> str:
    """The text of the file `name` in a package's `shaders` folder."""
    return (files(package) / "shaders" / name).read_text(encoding="utf-8")


class Eyes:
    """The two eyes' images, in linear light, each with a depth buffer."""

    def __init__(self, ctx: moderngl.Context, size: Size) -> None:
        self.size = size
        self.images = tuple(ctx.texture(size, 4, dtype="f2") for _ in range(2))
        self.depths = tuple(ctx.depth_texture(size) for _ in range(2))
        self.left, self.right = (
            ctx.framebuffer(image, depth)
            for image, depth in zip(self.images, self.depths, strict=True)
        )

    def read(self) -> NDArray[np.float32]:
        """Both images as (eye, row, column, RGB), with the top row first."""
        width, height = self.size
        pixels = [np.frombuffer(image.read(), np.float16) for image in self.images]
        return np.reshape(pixels, (2, height, width, 4))[:, ::-1, :, :3].astype(np.float32)
