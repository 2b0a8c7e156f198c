"""Reading the files that a scene names, and remembering which they were."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from protocols.errors import StudyError

MAX_BYTES = 300_000_000
MAX_IMAGE_PIXELS = 8192 * 8192
TEXTURE_PX = 2048
"""No texture is kept larger than this."""


class Files:
    def __init__(self) -> None:
        self.paths: list[Path] = []

    def find(self, folder: Path, name: str) -> Path:
        """The file of that name, which may have been written on Windows."""
        path = folder / name.replace("\\", "/")
        if not path.is_file():
            raise StudyError(f"{path}: no such file")
        if path.stat().st_size > MAX_BYTES:
            raise StudyError(f"{path}: over the limit of {MAX_BYTES // 10**6} MB; simplify it")
        if path not in self.paths:
            self.paths.append(path)
        return path


def read_image(data: bytes, origin: object) -> Image.Image:
    try:
        image: Image.Image = Image.open(BytesIO(data))
        if image.width * image.height > MAX_IMAGE_PIXELS:
            raise Image.DecompressionBombError
        if image.mode.startswith("I;16"):  # Pillow's own conversion would clip it to white.
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        image = image.convert("RGBA")
    except Image.DecompressionBombError as error:
        raise StudyError(f"{origin}: the image is over 8192 x 8192; scale it down") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise StudyError(f"{origin}: not a readable image; save it as PNG or JPEG") from error
    return resized(image, (min(image.width, TEXTURE_PX), min(image.height, TEXTURE_PX)))


def resized(image: Image.Image, size: tuple[int, int]) -> Image.Image:
    """Band by band, so that colour survives where alpha is zero."""
    return Image.merge("RGBA", [band.resize(size) for band in image.convert("RGBA").split()])
