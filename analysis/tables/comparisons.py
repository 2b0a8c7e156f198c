"""Tests on the votes: between pairs of conditions, among all of them, and of order and position."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.stats.arrays import Floats, centred
from analysis.stats.means import subject_means, summarise
from analysis.stats.omnibus import Omnibus, friedman, repeated_anova
from analysis.stats.paired import ALPHA, Contrast, holm, independent, paired, slope
from analysis.study import POOLED, Pair, Study, codes
from analysis.tables.matching import Matcher
from analysis.tables.ratings import by_criterion

MAX_CROSSED = 20
"""With more conditions than this, only the pairs that the design names are compared."""
PAIR = ["criterion", "condition", "versus"]


def planned_pairs(study: Study) -> list[Pair]:
    """The primary comparisons, then the design's pairs, then all others where none were shown."""
    pairs = study.primary + study.pairs
    if len(study.conditions) <= MAX_CROSSED and not (
        study.pairs and study.votes["versus"].notna().any()
    ):
        pairs += [(later, earlier) for earlier, later in combinations(study.conditions, 2)]
    return unique_pairs(pairs)


def unique_pairs(pairs: list[Pair]) -> list[Pair]:
    """Each pair once, the way round that it first comes."""
    first: dict[frozenset[str], Pair] = {}
    for pair in pairs:
        first.setdefault(frozenset(pair), pair)
    return list(first.values())


def with_holm(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """Mark the primary rows, and adjust p within each criterion's primary and other rows."""
    primary = set(map(frozenset, study.primary))
    pairs = zip(table["condition"], table["versus"], strict=True)
    table = table.assign(primary=np.array([frozenset(p) in primary for p in pairs], dtype=bool))
    return table.assign(p_holm=table.groupby(["criterion", "primary"])["p"].transform(holm))


def out_of_reach(tests: pd.DataFrame) -> pd.Series:
    """The tests of signs or ranks that would fail Holm's first step even if all subjects agreed."""
    families = tests.groupby(["criterion", "primary"])["n_subjects"]
    least = families.transform("size") * 2.0 ** (1 - families.transform("max"))
    return (least >= ALPHA) & tests["p"].notna()


def _frame(rows: Sequence[object], example: dict[str, object]) -> pd.DataFrame:
    """A table with the example's columns and types, even if it has no rows."""
    types = {name: type(value) for name, value in example.items()}
    table = pd.DataFrame(rows, columns=list(example))
    return table if rows else table.astype(types)


def comparisons(study: Study, votes: pd.DataFrame) -> pd.DataFrame:
    """Condition less versus, for each planned pair, tested on one difference per subject."""
    pairs = planned_pairs(study)
    example = {"condition": "", "versus": "", "matched_on": "", "mean": 0.0, "mean_versus": 0.0}
    example |= asdict(Contrast(0, ""))

    def rows(criterion: str, part: pd.DataFrame) -> pd.DataFrame:
        matcher, found = Matcher(part), []
        for pair in filter(matcher.has, pairs):
            matched = matcher.match(pair)
            first, second = matcher.by_subject(matched)
            if matched.on == "nothing":
                contrast = independent(first, second)
            else:
                contrast = paired(first - second, ranks=study.scales[criterion].categories)
            found.append([*pair, matched.on, first.mean(), second.mean(), *vars(contrast).values()])
        return _frame(found, example)

    return with_holm(by_criterion(votes, rows), study)


def differences(study: Study, votes: pd.DataFrame) -> pd.DataFrame:
    """Reference less test, as BT.500 reports DSCQS: for all contents, and for each."""
    found = []
    for criterion, part in votes.groupby("criterion", observed=True):
        matcher = Matcher(part)
        for test, reference in filter(matcher.has, study.pairs):
            matched = matcher.match((test, reference))
            if matched.on in ("trial", "content"):
                names = {"criterion": criterion, "condition": test, "reference": reference}
                gaps = part[["subject", "content"]].iloc[matched.rows]
                found.append(gaps.assign(**names, score=matched.second - matched.first))
    keys = ["criterion", "content", "condition", "reference"]
    if not found:
        return pd.DataFrame(columns=[*keys, "n_subjects", "mean", "sd", "ci95"]).set_index(keys)
    gaps = pd.concat(found, ignore_index=True).astype({"content": str})
    several = gaps["content"].nunique() > 1
    gaps = pd.concat([gaps.assign(content=POOLED), *([gaps] if several else [])], ignore_index=True)
    for key in keys:
        gaps[key] = pd.Categorical(gaps[key], gaps[key].unique())
    return summarise(gaps, keys)


def omnibus(study: Study, votes: pd.DataFrame) -> pd.DataFrame:
    """One test of all the conditions, on the subjects who rated every one."""

    def row(criterion: str, part: pd.DataFrame) -> pd.DataFrame:
        cells = subject_means(part, ["condition"])
        size = part["condition"].nunique()
        complete = cells[cells.groupby("subject", observed=True).transform("size") == size]
        test = friedman if study.scales[criterion].categories else repeated_anova
        rows = [asdict(test(complete.to_numpy().reshape(size, -1).T))] if size > 2 else []
        return _frame(rows, asdict(Omnibus("", 0)))

    return by_criterion(votes, row)


def order_effects(study: Study, votes: pd.DataFrame) -> pd.DataFrame:
    """Whether the same stimuli fared differently as A and as B, or early and late."""
    rows = []
    for criterion, part in votes.groupby("criterion", observed=True):
        placed = part.dropna(subset="position")
        if len(placed):
            first = (placed["position"] == "A").to_numpy(dtype=float)
            rows.append((criterion, "rating", "position", _vote_slope(placed, first)))
        timed = part.dropna(subset="trial")
        if timed["trial"].nunique() > 1:
            trial = timed["trial"].to_numpy(dtype=float)
            rows.append((criterion, "rating", "order", _vote_slope(timed, trial / np.ptp(trial))))
    for criterion, part in study.choices.groupby("criterion", observed=True):
        a, b = (part[column].cat.codes.to_numpy() for column in ("condition_a", "condition_b"))
        side = np.where(a < b, 1.0, -1.0)
        group = codes(part.assign(a=np.minimum(a, b), b=np.maximum(a, b)), "content", "a", "b")
        won = 50 * np.sign(part["grade"].to_numpy()) * side
        effect = slope(codes(part, "subject"), group, side / 2, won)
        rows.append((criterion, "preference", "position", effect))
    table = pd.DataFrame(
        [(*names, c.n_subjects, c.difference, c.ci95, c.p) for *names, c in rows],
        columns=["criterion", "answer", "check", "n_subjects", "difference", "ci95", "p"],
    )
    return table.assign(p_holm=holm(table["p"]))


def _vote_slope(votes: pd.DataFrame, x: Floats) -> Contrast:
    """The change of the score with x, for the same stimulus and apart from subjects' biases."""
    subject, group = codes(votes, "subject"), codes(votes, "stimulus", "versus")
    y = votes["score"].to_numpy()
    for _ in range(20):  # Alternating sweeps remove both sets of means.
        x, y = (centred(subject, centred(group, values)) for values in (x, y))
    return slope(subject, group, x, y)
