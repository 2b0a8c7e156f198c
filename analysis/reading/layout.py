"""Finding the header of someone else's table, and what each column holds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

from analysis.reading.sheet import TOP_ROWS
from protocols.errors import StudyError

HEADERS = {
    "subject": "subject subjectid observer observerid participant participantid rater judge",
    "content": "content scene source src",
    "condition": "condition hrc treatment",
    "stimulus": "stimulus pvs video clip image",
    "score": "score rating vote",
    "criterion": "criterion",
    "condition_a": "conditiona",
    "condition_b": "conditionb",
    "chosen": "chosen choice preferred winner",
    "a_chosen": "isaselected",
    "is_reference": "isreference",
    "kind": "kind",
    "visit": "visit",
    "trial": "trial",
    "position": "position",
    "versus": "versus",
}
"""For each role, the headers that mean it, less case, spaces and punctuation. The first is best."""
SUMMARY = re.compile(
    r"d?mos|mean|average|avg|median|sd|std|stdev|stddev|se|sem|ci|ci95|95ci|n|count|sum|total"
    r"|notes?|comments?|remarks?"
)


@dataclass
class Table:
    """One answer a row, as text. The columns are roles, and the index is the file's row."""

    path: Path
    rows: pd.DataFrame
    notes: list[str] = field(default_factory=list)

    def refuse(self, faulty: pd.Series, role: str, cause: str) -> None:
        """Stop at the first row where `faulty` holds, if there is one."""
        if faulty.any():
            first = int(np.argmax(faulty.to_numpy()))
            text = self.rows[role].iloc[first]
            given = f"{role} {text[:60]!r}" if text else f"the {role}"
            if "column" in self.rows:
                given += f" under {self.rows['column'].iloc[first]!r}"
            _refuse(self.path, self.rows.index[first], f"{given} {cause}")


def find_table(path: Path, grid: pd.DataFrame, named: dict[str, list[str]]) -> Table:
    """Read `grid` in whichever layout it has. `named` gives the user's own headers for roles."""
    top = grid.head(TOP_ROWS)
    for row, cells in top.iterrows():
        roles = _roles(cells, named)
        rated = "score" in roles and roles.keys() & {"stimulus", "condition", "content"}
        compared = {"condition_a", "condition_b"} <= roles.keys() and roles.keys() & {
            "chosen",
            "a_chosen",
        }
        if "subject" in roles and (rated or compared):
            _check_named(path, row, cells, named)
            return _long(path, _body(path, grid, row), cells, roles)

    widths = top.ne("").sum(axis=1)
    # A title is narrower than the header, which may leave its corner blank.
    header = widths.index[np.argmax(widths >= max(widths.max() - 1, 2))]
    _check_named(path, header, grid.loc[header], named)
    return _wide(path, grid, header, named)


def _key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def _roles(header: pd.Series, named: dict[str, list[str]]) -> dict[str, list[int]]:
    """The columns of each role that the header has."""
    keys = {column: _key(text) for column, text in header.items()}
    roles = {
        role: [column for name in names for column, key in keys.items() if key == _key(name)]
        for role, names in named.items()
    }
    taken = {column for columns in roles.values() for column in columns}
    for role in HEADERS.keys() - named.keys():
        matches = (
            [column for column, key in keys.items() if key == name and column not in taken]
            for name in HEADERS[role].split()
        )
        roles[role] = next(filter(None, matches), [])
    return {role: columns for role, columns in roles.items() if columns}


def _check_named(path: Path, row: int, header: pd.Series, named: dict[str, list[str]]) -> None:
    for role, names in named.items():
        for name in names:
            if _key(name) not in set(map(_key, header)):
                option = f"--{role.replace('_', '-')}"
                _refuse(path, row, f"no column {name!r} for {option}; it has {_listed(header)}")


def _body(path: Path, grid: pd.DataFrame, header: int) -> pd.DataFrame:
    """The rows under the header, less its repetitions where files were joined."""
    body = grid.loc[header + 1 :]
    body = body[body.ne(grid.loc[header]).any(axis=1)]
    if body.empty:
        _refuse(path, header, "there is nothing under this header")
    return body


def _long(path: Path, body: pd.DataFrame, header: pd.Series, roles: dict[str, list[int]]) -> Table:
    last = header.index[header != ""][-1]
    beyond = body.loc[:, last + 1 :].apply(lambda cells: cells.str.fullmatch(r"\d+")).any(axis=1)
    if beyond.any():
        cause = "more cells than the header has; quote any decimal commas, or name the column"
        _refuse(path, beyond.idxmax(), cause)
    rows = {}
    for role, columns in roles.items():
        if len({_key(header[column]) for column in columns}) < len(columns):
            _refuse(path, header.name, f"two columns are named {header[columns[0]]!r}; rename one")
        rows[role] = body[columns[0]]
        for column in columns[1:]:
            rows[role] = rows[role] + ", " + body[column]
    return Table(path, pd.DataFrame(rows))


def _wide(path: Path, grid: pd.DataFrame, row: int, named: dict[str, list[str]]) -> Table:
    """A row for each stimulus and a column for each subject, or the reverse."""
    header = grid.loc[row]
    roles = {role: columns[0] for role, columns in _roles(header, named).items()}
    if roles.keys() & {"score", "chosen", "condition_a", "condition_b"} or len(header) < 2:
        _unknown(path, row, header)
    body = _body(path, grid, row)
    header = header[header.ne("") | body.ne("").any()]
    across = "stimulus" if "subject" in roles else "subject"
    if not roles.keys() & {"subject", "stimulus", "condition"}:
        roles = {r: c for r, c in roles.items() if c != header.index[0]}
        roles["stimulus"] = header.index[0]
    if across == "stimulus" and roles.keys() & {"stimulus", "condition"}:
        _unknown(path, row, header)

    names = header.drop(list(roles.values()))
    first = body[min(roles.values())]
    summary_columns, summary_rows = (
        texts.map(lambda text: bool(SUMMARY.fullmatch(_key(text)))).astype(bool)
        for texts in (names, first)
    )
    ignored = [*names[summary_columns], *first[summary_rows]]
    names, body = names[~summary_columns], body[~summary_rows]
    if names.empty or body.empty or body.duplicated(list(roles.values())).mean() >= 0.5:
        _unknown(path, row, header)
    if (names == "").any():
        _refuse(path, row, f"column {names.eq('').idxmax() + 1} has no {across}; name it")
    if names.duplicated().any():
        _refuse(
            path, row, f"two columns are named {names[names.duplicated()].iloc[0]!r}; rename one"
        )
    identity = body[list(roles.values())]
    if identity.duplicated().any():
        twice = identity.duplicated().idxmax()
        _refuse(path, twice, f"{first[twice]!r} has a second row; for repeats, give one vote a row")

    rows = pd.DataFrame({role: body[column].repeat(len(names)) for role, column in roles.items()})
    rows[across] = rows["column"] = np.tile(names.to_numpy(), len(body))
    rows["score"] = body[names.index].to_numpy().ravel()
    notes = [f"The file was read as one column of scores for each {across}: {_listed(names)}."]
    if ignored:
        notes.append(f"These were taken for summaries or notes, and left out: {_listed(ignored)}.")
    return Table(path, rows, notes)


def _unknown(path: Path, row: int, header: pd.Series) -> NoReturn:
    _refuse(
        path,
        row,
        f"cannot tell what the columns are ({_listed(header)}); name them with --subject, --score "
        "and --condition or --stimulus, or for pairs --condition-a, --condition-b and --chosen",
    )


def _listed(texts: Sequence[str] | pd.Series) -> str:
    shown = [repr(text[:40]) for text in texts if text]
    return ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "")


def _refuse(path: Path, row: int, cause: str) -> NoReturn:
    raise StudyError(f"{path}: row {row}: {cause}")
