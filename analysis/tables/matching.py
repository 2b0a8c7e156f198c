"""Setting two conditions' votes side by side, as closely as the design allows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.stats.arrays import Codes, Floats, sums
from analysis.study import Pair, codes


@dataclass(frozen=True)
class Matched:
    on: str
    """trial, content or subject; or nothing, where no subject rated both conditions."""
    first: Floats
    second: Floats
    """The mean vote for each condition in each trial, content or subject."""
    rows: Codes
    """For each of those, the position of one of its votes."""


class Matcher:
    """For one criterion's votes."""

    def __init__(self, votes: pd.DataFrame) -> None:
        self._score = votes["score"].to_numpy()
        self._rows = votes.groupby("condition", observed=True).indices
        self._conditions = votes["versus"].cat.categories
        self._versus = votes["versus"].array.codes
        self._units = {
            "trial": codes(votes, "subject", "content", "visit", "trial"),
            "content": codes(votes, "subject", "content"),
            "subject": codes(votes, "subject"),
        }

    def has(self, pair: Pair) -> bool:
        return all(condition in self._rows for condition in pair)

    def match(self, pair: Pair) -> Matched:
        apart = [self._rows[condition] for condition in pair]
        together = [
            rows[self._versus[rows] == self._conditions.get_loc(other)]
            for rows, other in zip(apart, reversed(pair), strict=True)
        ]
        for on, unit in self._units.items():
            sides = together if on == "trial" else apart
            (keys, rows, first), (others, _, second) = (self._means(unit, side) for side in sides)
            _, here, there = np.intersect1d(keys, others, assume_unique=True, return_indices=True)
            if len(here):
                return Matched(on, first[here], second[there], rows[here])
        return Matched("nothing", first, second, rows)

    def by_subject(self, matched: Matched) -> tuple[Floats, Floats]:
        """Each subject's mean for the two conditions."""
        if matched.on == "nothing":
            return matched.first, matched.second
        subject = np.unique(self._units["subject"][matched.rows], return_inverse=True)[1]
        count = np.bincount(subject)
        return sums(subject, matched.first) / count, sums(subject, matched.second) / count

    def _means(self, unit: Codes, rows: Codes) -> tuple[Codes, Codes, Floats]:
        keys, start, group = np.unique(unit[rows], return_index=True, return_inverse=True)
        return keys, rows[start], sums(group, self._score[rows]) / np.bincount(group)
