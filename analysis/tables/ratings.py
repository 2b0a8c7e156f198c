"""Descriptions of the votes: by condition, by stimulus and by subject."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from analysis.stats.means import Z95, subject_means, summarise
from analysis.stats.observers import bt500, krippendorff_alpha, panel_correlation, recover
from analysis.study import Study, codes


class Panel:
    """A study's voters, screened and modelled once for every table that needs them."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self.subjects, self.recovered = observer_model(study.votes)
        self.kept = accepted(study.votes, self.subjects)
        self.counted = self.kept if study.reject else study.votes
        """The votes that the findings rest on."""
        self.after = "" if self.counted is study.votes else " after rejection"
        """For the caption of what is made from those votes."""

    def means(self, *by: str) -> pd.DataFrame:
        """Means of the subjects' means, and the median vote."""
        keys = ["criterion", *by]

        def describe(votes: pd.DataFrame) -> pd.DataFrame:
            scores = votes.groupby(keys, observed=True)["score"]
            return summarise(votes, keys).assign(votes=scores.size(), median=scores.median())

        return self.twice(describe, keys)

    def twice(self, make: Callable[[pd.DataFrame], pd.DataFrame], keys: list[str]) -> pd.DataFrame:
        """A table made from all the votes, with its figures after rejection in `..._after`."""
        before = make(self.study.votes)
        after = before if self.kept is self.study.votes else make(self.kept)
        before, after = (t.set_index(keys) if keys[0] in t else t for t in (before, after))
        return before.join(after.select_dtypes("number").add_suffix("_after")).reset_index()

    def headline(self, table: pd.DataFrame) -> pd.DataFrame:
        """The table with the figures that the findings rest on under the plain names."""
        after = [column for column in table if column.endswith("_after") and self.study.reject]
        return table.assign(**{column.removesuffix("_after"): table[column] for column in after})


def by_criterion(
    votes: pd.DataFrame, make: Callable[[str, pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """The tables that `make` gives for each criterion's answers, one under the other."""
    tables = {
        str(name): make(str(name), part) for name, part in votes.groupby("criterion", observed=True)
    }
    return pd.concat(tables, names=["criterion"]).reset_index("criterion").reset_index(drop=True)


def screen(votes: pd.DataFrame) -> pd.DataFrame:
    """BT.500's verdict on each subject, from one criterion's votes."""
    shown = ["stimulus", "versus"]
    repeat = votes.groupby(["subject", *shown], observed=True, dropna=False).cumcount()
    presentation = codes(votes.assign(repeat=repeat), *shown, "repeat")
    verdict = bt500(codes(votes, "subject"), presentation, votes["score"].to_numpy())
    return pd.DataFrame(
        {
            "subject": _present(votes["subject"]),
            "votes": verdict.votes,
            "bt500_above": verdict.above.astype(int),
            "bt500_below": verdict.below.astype(int),
            # If the rule rejects everyone, there is no panel that they differ from.
            "bt500_rejected": verdict.rejected & ~verdict.rejected.all(),
        }
    )


def accepted(votes: pd.DataFrame, verdicts: pd.DataFrame) -> pd.DataFrame:
    """The votes less those of subjects who were rejected on that criterion."""
    keep = np.ones(len(votes), dtype=bool)
    for criterion, rejected in verdicts[verdicts["bt500_rejected"]].groupby("criterion"):
        keep &= ~((votes["criterion"] == criterion) & votes["subject"].isin(rejected["subject"]))
    return votes if np.all(keep) else votes[keep]


def observer_model(votes: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table of subjects, and the stimuli's recovered scores."""
    recovered = {}

    def subjects(criterion: str, part: pd.DataFrame) -> pd.DataFrame:
        model = recover(codes(part, "subject"), codes(part, "stimulus"), part["score"].to_numpy())
        recovered[criterion] = pd.DataFrame(
            {"recovered": model.quality, "recovered_ci95": model.quality_ci95},
            _present(part["stimulus"]),
        )
        cells = subject_means(part, ["stimulus"]).reset_index()
        agreement = panel_correlation(
            codes(cells, "subject"), codes(cells, "stimulus"), cells["score"].to_numpy()
        )
        return screen(part).assign(
            bias=model.bias, inconsistency=model.inconsistency, correlation=agreement
        )

    return by_criterion(votes, subjects), pd.concat(recovered, names=["criterion", "stimulus"])


def agreement(votes: pd.DataFrame) -> pd.DataFrame:
    def row(_: str, part: pd.DataFrame) -> pd.DataFrame:
        cells = subject_means(part, ["stimulus"]).reset_index()
        figures = {
            "n_subjects": cells["subject"].nunique(),
            "stimuli": cells["stimulus"].nunique(),
            "votes": len(part),
            "grand_mean": part["score"].mean(),
            "alpha": krippendorff_alpha(codes(cells, "stimulus"), cells["score"].to_numpy()),
        }
        return pd.DataFrame([figures])

    return by_criterion(votes, row)


def stimuli(panel: Panel) -> pd.DataFrame:
    study, table = panel.study, panel.means("stimulus")
    table = table.rename(columns={"n_subjects": "n", "n_subjects_after": "n_after"})
    cells = study.votes.drop_duplicates("stimulus")[["stimulus", "content", "condition"]]
    table = table.merge(cells, on="stimulus", how="left")
    table = table.join(panel.recovered, on=["criterion", "stimulus"])
    table["ci95_normal"] = Z95 * table["sd"] / np.sqrt(table["n"])
    if study.pairs and study.votes["versus"].isna().all():
        table["dmos"] = _dmos(study, table)
    first = ["criterion", "stimulus", "content", "condition"]
    rest = sorted(table.columns.drop(first), key=lambda column: column.endswith("_after"))
    return table[first + rest]


def distribution(study: Study, votes: pd.DataFrame) -> pd.DataFrame:
    """Votes in each category or band of the declared scale, the unused ones included."""

    def counts(criterion: str, part: pd.DataFrame) -> pd.DataFrame:
        scale = study.scales[criterion]
        names, size = scale.bands, len(scale.bands)
        place = part["score"] - scale.low
        if not scale.categories:
            place = place * size / (scale.high - scale.low)
        band = np.minimum(place.to_numpy().astype(int), size - 1)
        conditions = _present(part["condition"])
        cell = codes(part, "condition") * size + band
        tally = np.bincount(cell, minlength=len(conditions) * size).reshape(-1, size)
        return pd.DataFrame(
            {
                "condition": conditions.repeat(size),
                "level": np.tile(
                    scale.levels if scale.categories else range(1, size + 1), len(tally)
                ),
                "label": names * len(tally),
                "votes": tally.ravel(),
                "percent": (100 * tally / tally.sum(axis=1, keepdims=True)).ravel(),
            }
        )

    return by_criterion(votes, counts)


def _present(column: pd.Series) -> pd.Index:
    """The categories that occur, in the order that `codes` numbers them."""
    return column.cat.categories[
        np.bincount(column.cat.codes, minlength=len(column.cat.categories)) > 0
    ]


def _dmos(study: Study, table: pd.DataFrame) -> list[float]:
    """The mean less that of the same content's hidden reference, plus the top of the scale."""
    references = {reference for _, reference in study.pairs}
    rows = table[table["condition"].isin(references)]
    anchor = {(row.criterion, row.content): row.mean for row in rows.itertuples()}
    return [
        row.mean
        - anchor.get((row.criterion, row.content), np.nan)
        + study.scales[row.criterion].high
        for row in table.itertuples()
    ]
