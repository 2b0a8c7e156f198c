"""Someone else's table: what its headers mean, and how a fault in it is named."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn

import numpy as np
import pandas as pd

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
    "practice": "practice ispractice training istraining",
    "kind": "kind",
    "visit": "visit",
    "trial": "trial",
    "position": "position",
    "versus": "versus",
}
"""For each role, the headers that mean it, less case, spaces and punctuation. The first is best."""
NAMES = ("subject", "content", "condition", "stimulus", "criterion", "condition_a", "condition_b")
MEANS = re.compile(r"d?mos|mean|average|median|total")
"""What people call a line of their own sums."""
TRUTH = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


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
            if role == "score" and "column" in self.rows:
                given += f" under {self.rows['column'].iloc[first]!r}"
            refuse(self.path, self.rows.index[first], f"{given} {cause}")

    def flags(self, role: str) -> pd.Series:
        """A column of yes or no, in which a blank is no."""
        texts = self.rows[role].str.casefold()
        self.refuse(~texts.isin([*TRUTH, ""]), role, "is not 1 or 0")
        return texts.map(TRUTH).eq(True)


def key(header: str) -> str:
    return re.sub(r"[\W_]", "", header).casefold()


def roles_in(header: pd.Series, named: dict[str, list[str]]) -> dict[str, list[int]]:
    """The columns of each role that the header has."""
    keys = {column: key(text) for column, text in header.items()}
    roles = {
        role: [column for name in names for column, own in keys.items() if own == key(name)]
        for role, names in named.items()
    }
    taken = {column for columns in roles.values() for column in columns}
    for role in HEADERS.keys() - named.keys():
        matches = (
            [column for column, own in keys.items() if own == name and column not in taken]
            for name in HEADERS[role].split()
        )
        roles[role] = next(filter(None, matches), [])
    return {role: columns for role, columns in roles.items() if columns}


def rows_under(path: Path, grid: pd.DataFrame, header: int) -> pd.DataFrame:
    """The rows under the header, less its repetitions where files were joined."""
    body = grid.loc[header + 1 :]
    body = body[body.ne(grid.loc[header]).any(axis=1)]
    if body.empty:
        refuse(path, header, "there is nothing under this header")
    return body


def quoted(texts: Sequence[str] | pd.Series) -> str:
    shown = [repr(text[:40]) for text in texts if text]
    return ", ".join(shown[:12]) + (", ..." if len(shown) > 12 else "")


def refuse(path: Path, row: int, cause: str) -> NoReturn:
    raise StudyError(f"{path}: row {row}: {cause}")
