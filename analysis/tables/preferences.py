"""Counts, tests and scales of the choices between pairs."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.stats.means import share_interval
from analysis.stats.paired import paired, sign_flip_p
from analysis.stats.scaling import thurstone
from analysis.study import POOLED, Study
from analysis.tables.comparisons import unique_pairs, with_holm
from protocols.errors import StudyError

MAX_SCALED = 300


def is_graded(study: Study) -> bool:
    return study.protocol is not None and study.protocol.comparison == "graded"


def oriented(study: Study) -> pd.DataFrame:
    """The choices with each pair one way round: `grade` is positive where `condition` won."""
    choices, names = study.choices, study.conditions
    a, b = (choices[column].cat.codes.to_numpy() for column in ("condition_a", "condition_b"))
    leads = np.triu(np.ones((len(names), len(names)), dtype=bool))
    for pair in unique_pairs(study.primary + study.pairs):
        first, second = map(names.index, pair)
        leads[first, second], leads[second, first] = True, False
    as_shown = leads[a, b]
    return choices.assign(
        condition=pd.Categorical.from_codes(np.where(as_shown, a, b), names),
        versus=pd.Categorical.from_codes(np.where(as_shown, b, a), names),
        grade=choices["grade"] * np.where(as_shown, 1, -1),
    )


def preferences(study: Study) -> pd.DataFrame:
    """One row for each pair. Its test gives each subject one sign, however often they chose."""
    choices = oriented(study)
    rows: list[dict[str, Any]] = []
    pairs = choices.groupby(["criterion", "condition", "versus"], observed=True)
    for (criterion, condition, versus), part in pairs:
        subject = np.unique(part["subject"].array.codes, return_inverse=True)[1]
        grade = part["grade"].to_numpy()
        answers, wins, net = (
            np.bincount(subject, weights).astype(float) for weights in (None, grade > 0, grade)
        )
        counts = [int(np.sum(side)) for side in (grade > 0, grade < 0, grade == 0)]
        percents = [100 * number / len(grade) for number in counts]
        low, high = share_interval(wins, answers)
        row = {"criterion": criterion, "condition": condition, "versus": versus}
        row |= zip(["preferred", "other", "ties"], counts, strict=True)
        row |= {"answers": len(grade), "n_subjects": len(answers)}
        row |= zip(["percent", "percent_other", "percent_ties"], percents, strict=True)
        row |= {"percent_low": 100 * low, "percent_high": 100 * high}
        if is_graded(study):
            mean = paired(net / answers, ranks=False)
            row |= {"grade": mean.difference, "grade_ci95": mean.ci95}
        rows.append(row | {"p": sign_flip_p(net) if len(answers) > 1 else np.nan})
    criteria = list(choices["criterion"].cat.categories)
    planned = {pair: rank for rank, pair in enumerate(unique_pairs(study.primary + study.pairs))}
    rows.sort(
        key=lambda r: (
            criteria.index(r["criterion"]),
            planned.get((r["condition"], r["versus"]), 0),
        )
    )
    return with_holm(pd.DataFrame(rows), study)


def scale_parts(study: Study) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """The choices behind each scale: for each criterion, all contents and then each one."""
    if len(study.conditions) > MAX_SCALED:
        raise StudyError(f"{study.title}: more than the limit of {MAX_SCALED} conditions in pairs")
    for criterion, part in study.choices.groupby("criterion", observed=True):
        yield criterion, POOLED, part
        for content, own in part.groupby("content", observed=True):
            if content not in ("", POOLED):
                yield criterion, content, own


def jod_scale(criterion: str, content: str, choices: pd.DataFrame) -> pd.DataFrame:
    """Ties count half to each side, and a grade counts as a plain choice."""
    sides = np.stack([choices[column].cat.codes for column in ("condition_a", "condition_b")])
    present, sides = np.unique(sides, return_inverse=True)
    won = (np.sign(choices["grade"].to_numpy()) + 1) / 2
    # Subjects are numbered by name, so that the order of a file's rows changes no interval.
    subject = np.unique(choices["subject"].to_numpy(dtype=str), return_inverse=True)[1]
    scale = thurstone(subject, sides[0], sides[1], won, np.random.default_rng(0))
    return pd.DataFrame(
        {
            "criterion": criterion,
            "content": content,
            "condition": choices["condition_a"].cat.categories[present],
            "jod": scale.jod,
            "ci_low": scale.ci_low,
            "ci_high": scale.ci_high,
            "jod_no_prior": scale.jod_no_prior,
            "group": scale.group + 1,
            "comparisons": np.bincount(sides.ravel()),
        }
    )
