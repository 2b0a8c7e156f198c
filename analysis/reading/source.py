"""What a command's SOURCE means."""

from pathlib import Path

from analysis.reading.foreign import Options, read_foreign
from analysis.reading.journals import read_results
from analysis.study import Study
from protocols.errors import StudyError


def read_studies(source: Path, options: Options | None = None) -> list[Study]:
    """Every study in a results folder, a journal, or a CSV, TSV or XLSX file."""
    if not source.exists():
        raise StudyError(f"{source}: no such folder or file")
    if source.is_file() and source.suffix != ".jsonl":
        return read_foreign(source, options)
    if options not in (None, Options()):
        raise StudyError(
            f"{source}: options for columns, scales and rejection are for files of ratings; "
            "journals are analysed as their protocol says"
        )
    return read_results(source)
