"""How subjects vote: BT.500's rejection, bias and inconsistency, and agreement.

Votes come one to a row, so an incomplete design costs no more than the votes that it has.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.stats.arrays import Codes, Floats, centred, sums
from analysis.stats.means import Z95

OUTLYING_SHARE = 0.05
ONE_SIDEDNESS = 0.3
TINY = 1e-9


@dataclass(frozen=True)
class Rejection:
    """For each subject: the votes, those far above and far below the panel, and the verdict."""

    votes: Codes
    above: Floats
    below: Floats
    rejected: NDArray[np.bool_]


def bt500(subject: Codes, presentation: Codes, score: Floats) -> Rejection:
    """ITU-R BT.500's screening, as Li, Bampis, Janowski and Katsavounidis (2020) restate it."""
    count = np.bincount(presentation)
    deviation = centred(presentation, score)
    square = deviation * deviation
    second = sums(presentation, square)
    votes = np.bincount(subject)
    with np.errstate(divide="ignore", invalid="ignore"):
        kurtosis = sums(presentation, square * square) * count / second**2
        near_normal = (kurtosis >= 2 - TINY) & (kurtosis <= 4 + TINY)
        limit = np.where(near_normal, 2, math.sqrt(20)) * np.sqrt(second / (count - 1))
        # A unanimous presentation counts for no one, and a vote exactly on the limit counts.
        limit = np.where(limit > TINY, limit - TINY, np.inf)[presentation]
        above = sums(subject, (deviation >= limit).astype(float))
        below = sums(subject, (deviation <= -limit).astype(float))
        outlying = above + below
        often = outlying / votes > OUTLYING_SHARE
        return Rejection(
            votes, above, below, often & (abs(above - below) / outlying < ONE_SIDEDNESS)
        )


@dataclass(frozen=True)
class Recovery:
    """The model vote = quality + bias + inconsistency × noise."""

    quality: Floats
    quality_ci95: Floats
    bias: Floats
    inconsistency: Floats


def recover(subject: Codes, stimulus: Codes, score: Floats) -> Recovery:
    """Fit the model by alternating projection (Li et al. 2020).

    With few votes each, the plain method ends by trusting one subject alone, whose residuals it
    has driven to zero. So a subject's weight is computed from no less than three votes' worth of
    the panel's residual variance. With the usual dozens of votes that floor is never reached.
    """
    by_subject, by_stimulus = np.bincount(subject), np.bincount(stimulus)
    quality = sums(stimulus, score) / by_stimulus
    for _ in range(1000):
        offset = score - quality[stimulus]
        bias = sums(subject, offset) / by_subject
        unbiased = score - bias[subject]
        residual = unbiased - quality[stimulus]
        squares = sums(subject, residual * residual)
        floor = 3 * squares.sum() / len(score) + TINY
        weight = (by_subject / np.maximum(squares, floor))[subject]
        previous, quality = quality, sums(stimulus, weight * unbiased) / sums(stimulus, weight)
        if np.abs(quality - previous).max() < 1e-8:
            break

    cells = np.sort(stimulus * len(by_subject) + subject)
    raters = np.bincount(cells[np.diff(cells, prepend=-1) > 0] // len(by_subject))
    spread = np.sqrt(sums(stimulus, centred(stimulus, residual) ** 2) / by_stimulus)
    informed = (raters > 1) & (spread > 1e-6)
    compared = sums(subject, (raters[stimulus] > 1).astype(float))
    return Recovery(
        quality=quality + bias.mean(),
        quality_ci95=np.where(informed, Z95 * spread / np.sqrt(raters), np.nan),
        bias=np.where(compared > 0, bias - bias.mean(), np.nan),
        inconsistency=np.where(compared > 1, np.sqrt(squares / by_subject), np.nan),
    )


def krippendorff_alpha(stimulus: Codes, score: Floats) -> float:
    """Agreement on an interval scale, from one score per subject and stimulus. Chance is 0."""
    count = np.bincount(stimulus)[stimulus]
    shared = count > 1
    if not shared.any() or np.ptp(score[shared]) < TINY:
        return math.nan
    within = centred(stimulus, score)[shared] ** 2 * count[shared] / (count[shared] - 1)
    return float(1 - within.mean() / score[shared].var(ddof=1))


def panel_correlation(subject: Codes, stimulus: Codes, score: Floats) -> Floats:
    """Each subject's Pearson correlation with the mean of the other subjects."""
    count = np.bincount(stimulus)[stimulus]
    shared = count > 1
    others = (sums(stimulus, score)[stimulus] - score)[shared] / (count[shared] - 1)
    who, size = subject[shared], int(subject.max()) + 1
    x, y = centred(who, score[shared]), centred(who, others)
    xy, xx, yy = (np.bincount(who, product, size) for product in (x * y, x * x, y * y))
    defined = (np.bincount(who, minlength=size) > 2) & (xx * yy > TINY)
    return np.where(defined, xy / np.sqrt(np.where(defined, xx * yy, 1)), np.nan)
