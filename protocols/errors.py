"""The one exception that users are meant to see, and the way the commands show it."""

import io
import sys
from collections.abc import Callable


class StudyError(Exception):
    """A fault that the user can mend. The message is one line: the cause, then the remedy."""


def run_command(command: Callable[[], object]) -> None:
    """Run a command-line program, with a message in place of a traceback for users' faults."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A name in any script can be printed.
    try:
        command()
    except StudyError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
