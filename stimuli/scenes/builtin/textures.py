"""Textures that tile, with the fine detail that stereo vision matches between the eyes."""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageColor, ImageDraw

from stimuli.view import Floats

SIDE = 512
DOWN, ACROSS = np.indices((SIDE, SIDE), sparse=True)


@cache
def noise(across: float, down: float | None = None) -> Floats:
    """Noise of unit variance, with blobs of about so many texels."""
    random = np.random.default_rng(int(across * 100))
    frequency = np.hypot(
        np.fft.rfftfreq(SIDE) * across, np.fft.fftfreq(SIDE)[:, None] * (down or across)
    )
    spectrum = np.exp(-4 * frequency**2 + 2j * np.pi * random.random(frequency.shape))
    spectrum[0, 0] = 0
    field: Floats = np.fft.irfft2(spectrum)
    return field / float(field.std())


def mottle(fine: float, medium: float, coarse: float) -> Floats:
    return 1 + fine * noise(1.5) + medium * noise(7) + coarse * noise(50)


def image(shade: Floats, colour: str | ArrayLike = "#ececec") -> Image.Image:
    base = ImageColor.getrgb(colour) if isinstance(colour, str) else colour
    return Image.fromarray(np.clip(shade[..., None] * np.asarray(base), 0, 255).astype(np.uint8))


def bond(columns: int, rows: int, joint: float, stagger: float = 0.5) -> tuple[Floats, Floats]:
    """For blocks laid in rows: a random number for each block, and how much of a texel is joint."""
    row, v = np.divmod((DOWN + 0.5) * rows / SIDE, 1)
    column, u = np.divmod(((ACROSS + 0.5) * columns / SIDE + row * stagger) % columns, 1)
    edge = np.minimum(np.minimum(u, 1 - u) * SIDE / columns, np.minimum(v, 1 - v) * SIDE / rows)
    tones = np.random.default_rng(rows).normal(size=(rows, columns))
    return tones[row.astype(int), column.astype(int)], np.clip(joint / 2 + 0.5 - edge, 0, 1)


def _wood() -> Floats:
    return 1 + 0.035 * noise(60, 1.5) + 0.04 * noise(200, 7) + 0.015 * noise(1.5)


def _boards() -> Image.Image:
    tones, joints = bond(2, 16, 1.2, 0.37)
    return image((_wood() + 0.06 * tones) * (1 - 0.5 * joints))


def _paving() -> Image.Image:
    tones, joints = bond(4, 6, 2.5)
    return image((mottle(0.04, 0.02, 0.015) + 0.035 * tones) * (1 - 0.4 * joints))


def bricks(colour: str, mortar: str, columns: int = 14, rows: int = 40) -> Image.Image:
    tones, joints = bond(columns, rows, 1.6)
    base = np.where(joints[..., None] > 0.4, ImageColor.getrgb(mortar), ImageColor.getrgb(colour))
    return image(mottle(0.04, 0.02, 0.02) + 0.07 * tones * (1 - joints) * (rows / 40) ** 0.5, base)


def _fabric() -> Floats:
    return mottle(0.02, 0.012, 0.012) + 0.03 * noise(1.2, 9) + 0.03 * noise(9, 1.2)


def _cloth() -> Floats:
    """Fabric with creases in it."""
    return _fabric() - 0.07 * np.exp(-((2.5 * noise(150, 45)) ** 2)) + 0.02 * noise(45, 200)


def _check() -> Image.Image:
    bands = [((axis // 32) % 2) * 0.2 + (axis % 64 == 16) * 0.25 for axis in (ACROSS, DOWN)]
    return image(_cloth() * (1 - bands[0] - bands[1]))


def _leaves() -> Image.Image:
    """A spray of leaves, for one card of a tree's crown."""
    random = np.random.default_rng(3)
    spray = Image.new("RGBA", (SIDE, SIDE), (185, 195, 165, 0))
    pen = ImageDraw.Draw(spray)
    blade = np.array([-1, -0.5 + 0.42j, 0.2 + 0.45j, 1.1, 0.2 - 0.45j, -0.5 - 0.42j])
    for twig in 165 * np.sqrt(random.random(34)) * np.exp(2j * np.pi * random.random(34)):
        for _ in range(17):
            offset, turn = 62 * random.random() ** 0.5, np.exp(2j * np.pi * random.random())
            leaf = twig + (offset + blade * random.uniform(12, 19)) * turn + SIDE / 2 * (1 + 1j)
            shade = random.uniform(0.55, 1) * np.array([random.uniform(215, 255), 255, 215])
            pen.polygon([(point.real, point.imag) for point in leaf], (*map(int, shade), 255))
    return spray


def _hedge() -> Image.Image:
    wall, spray = Image.new("RGB", (SIDE, SIDE), "#4a5044"), np.asarray(texture("leaves"))
    for shift in np.random.default_rng(1).integers(SIDE, size=(5, 2)):
        layer = Image.fromarray(np.roll(spray, shift, axis=(0, 1)))
        wall.paste(layer, mask=layer)
    return wall


_RECIPES: dict[str, Callable[[], Image.Image]] = {
    "grain": lambda: image(mottle(0.025, 0.015, 0.01)),
    "plaster": lambda: image(mottle(0.025, 0.016, 0.008) + 0.015 * noise(3)),
    "wood": lambda: image(_wood()),
    "boards": _boards,
    "paving": _paving,
    "asphalt": lambda: image(mottle(0.09, 0.03, 0.025), "#dcdcdc"),
    "brick": lambda: bricks("#a86048", "#c4b8a8"),
    "grass": lambda: image(mottle(0.13, 0.08, 0.05), "#6c9044"),
    "bark": lambda: image(mottle(0.06, 0.04, 0.04) + 0.15 * noise(8, 60), "#cccccc"),
    "hair": lambda: image(1 + 0.12 * noise(3, 200) + 0.08 * noise(14, 300), "#d0d0d0"),
    "fabric": lambda: image(_fabric()),
    "cloth": lambda: image(_cloth()),
    "stripes": lambda: image(_cloth() * (1 - 0.45 * (DOWN % 32 < 12))),
    "check": _check,
    "leaves": _leaves,
    "hedge": _hedge,
}
NAMES = tuple(_RECIPES)


@cache
def texture(name: str) -> Image.Image:
    return _RECIPES[name]()
