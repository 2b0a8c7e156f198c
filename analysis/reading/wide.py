"""A table with a row for each stimulus and a column for each subject, or the reverse."""

import re
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from analysis.reading.table import MEANS, Table, key, quoted, refuse, roles_in, rows_under

SUMS = rf"{MEANS.pattern}|avg|stdev|stddev|ci95|95ci|count|sum|notes?|comments?|remarks?"
NOT_VOTES = {
    "subject": re.compile(f"{SUMS}|bitrate|resolution"),
    "stimulus": re.compile(f"{SUMS}|age|sex|gender|date|timestamp"),
}
"""What is neither a subject, among subjects' names, nor a stimulus, among theirs."""
IN_DOUBT = re.compile(r"sd|std|se|sem|ci|n")
"""Statistics, but also people's initials, and standard definition."""


def read_wide(path: Path, grid: pd.DataFrame, row: int, named: dict[str, list[str]]) -> Table:
    header = grid.loc[row]
    roles = {role: columns[0] for role, columns in roles_in(header, named).items()}
    if roles.keys() & {"score", "chosen", "condition_a", "condition_b"} or len(header) < 2:
        _unknown(path, row, header)
    body = rows_under(path, grid, row)
    header = header[header.ne("") | body.ne("").any()]
    across = "stimulus" if "subject" in roles else "subject"
    if not roles.keys() & {"subject", "stimulus", "condition"}:
        roles = {r: c for r, c in roles.items() if c != header.index[0]}
        roles["stimulus"] = header.index[0]
        if _like_votes(header, body):
            refuse(path, row, "these look like votes; add a header that names the subjects")
    if across == "stimulus" and roles.keys() & {"stimulus", "condition"}:
        _unknown(path, row, header)

    names = header.drop(list(roles.values()))
    first = body[min(roles.values())]
    if len(body) > 1:  # Rows that are numbered in front of their names.
        counts = [list(map(str, range(start, start + len(body)))) for start in (0, 1)]
        names = names.drop([c for c in names.index if c < first.name and list(body[c]) in counts])
    summary_columns = _not_votes(path, names, across, row)
    summary_rows = _not_votes(path, first, "stimulus" if across == "subject" else "subject")
    ignored = [*names[summary_columns], *first[summary_rows]]
    names, body = names[~summary_columns], body[~summary_rows]
    if names.empty or body.empty or body.duplicated(list(roles.values())).mean() >= 0.5:
        _unknown(path, row, header)
    if (names == "").any():
        refuse(path, row, f"column {names.eq('').idxmax() + 1} has no {across}; name it")
    if names.duplicated().any():
        refuse(
            path, row, f"two columns are named {names[names.duplicated()].iloc[0]!r}; rename one"
        )
    identity = body[list(roles.values())]
    if identity.duplicated().any():
        twice = identity.duplicated().idxmax()
        refuse(path, twice, f"{first[twice]!r} has a second row; for repeats, give one vote a row")

    rows = pd.DataFrame({role: body[column].repeat(len(names)) for role, column in roles.items()})
    rows[across] = rows["column"] = np.tile(names.to_numpy(), len(body))
    rows["score"] = body[names.index].to_numpy().ravel()
    notes = [f"The file was read as one column of scores for each {across}: {quoted(names)}."]
    if ignored:
        notes.append(f"These were taken for summaries or notes, and left out: {quoted(ignored)}.")
    return Table(path, rows, notes)


def _like_votes(header: pd.Series, body: pd.DataFrame) -> bool:
    """Whether the header is a stimulus's name, then numbers in no order that could be its votes."""
    texts = header.iloc[1:]
    if re.match("$|name|file|seq|item|id|stim", key(header.iloc[0])):
        return False
    numbers, votes = (
        pd.to_numeric(cells.str.replace(",", "."), errors="coerce")
        for cells in (texts, body[texts.index].head(100).stack())
    )
    in_order = numbers.is_monotonic_increasing or texts.is_monotonic_increasing
    return bool(numbers.between(votes.min(), votes.max()).all()) and not in_order


def _not_votes(path: Path, names: pd.Series, role: str, row: int | None = None) -> pd.Series:
    """Which of the columns that are named in `row`, or else of the rows, hold something else."""
    keys = names.map(key).astype(object)
    plain, doubtful = (
        keys.str.fullmatch(words).astype(bool) for words in (NOT_VOTES[role], IN_DOUBT)
    )
    run = (~(plain | doubtful)).cumsum()
    after_mean = keys.str.fullmatch(MEANS).astype(bool).groupby(run).cummax()
    # Among the votes, such a name is a name. At their end, it could be either.
    unclear = doubtful & ~after_mean & (run == run.max())
    if unclear.any():
        cause = "may be a name or a statistic; rename it, or delete it"
        refuse(path, row or unclear.idxmax(), f"{names[unclear].iloc[0]!r} {cause}")
    return plain | (doubtful & after_mean)


def _unknown(path: Path, row: int, header: pd.Series) -> NoReturn:
    refuse(
        path,
        row,
        f"cannot tell what the columns are ({quoted(header)}); name them with --subject, --score "
        "(for each column of votes) and --condition or --stimulus, or for pairs "
        "--condition-a, --condition-b and --chosen",
    )
