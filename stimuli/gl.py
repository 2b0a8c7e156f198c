"""The OpenGL pieces that every stimulus shares."""

from importlib.resources import files

import moderngl
import numpy as np
from numpy.typing import NDArray

Size = tuple[int, int]


def headless_context() -> moderngl.Context:
    """A context that needs no window."""
    return moderngl.create_context(standalone=True, backend="egl", require=330)  # type: ignore[arg-type]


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
