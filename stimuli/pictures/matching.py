"""An estimate of the disparities in a stereo pair, by matching patches."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from skimage.feature import match_template

from stimuli.pictures.pair import Pair, Pixels

WIDTH = 512
"""The pictures are compared at no more than this width."""
PATCH = 16
REACH = 0.1
"""The greatest disparity that is searched, in widths of one view."""
SLACK = 2
"""How many rows the views may be out of line."""
MIN_CONTRAST = 2.0
MIN_CORRELATION = 0.85
MIN_LEAD = 0.05
"""By how much a match must beat any other, so that repeating patterns are left out."""
MIN_MATCHES = 10


def estimate_disparities(pair: Pair) -> tuple[float, float] | None:
    """The 2nd and 98th percentile of disparity in widths of one view, if enough patches match."""
    left, right = map(_grey, pair)
    height, width = left.shape
    reach = round(REACH * width)
    found = [
        disparity
        for y in range(SLACK, height - PATCH - SLACK + 1, max(PATCH, height // 16))
        for x in range(0, width - PATCH + 1, 3 * PATCH // 2)
        if (disparity := _match(left, right, x, y, reach)) is not None
    ]
    if len(found) < MIN_MATCHES:
        return None
    near, far = np.percentile(found, [2, 98], method="nearest") / width
    return float(near), float(far)


def _grey(pixels: Pixels) -> NDArray[np.float64]:
    image = Image.fromarray(pixels).convert("L")
    image.thumbnail((WIDTH, 4 * WIDTH))
    return np.asarray(image, float)


def _match(
    left: NDArray[np.float64], right: NDArray[np.float64], x: int, y: int, reach: int
) -> float | None:
    """How far to the right the left view's patch at (x, y) lies in the right view."""
    patch = left[y : y + PATCH, x : x + PATCH]
    if patch.std(axis=1).mean() < MIN_CONTRAST:
        return None
    first = max(x - reach, 0)
    strip = right[y - SLACK : y + PATCH + SLACK, first : x + PATCH + reach]
    scores = match_template(strip, patch).max(axis=0)
    best = int(scores.argmax())
    rivals = np.abs(np.arange(len(scores)) - best) > 3
    needed = max(MIN_CORRELATION, scores.max(where=rivals, initial=-1) + MIN_LEAD)
    if scores[best] < needed or best in (0, len(scores) - 1):
        return None
    before, peak, after = scores[best - 1 : best + 2]
    return first + best - x + float((after - before) / (2 * (2 * peak - before - after)))
