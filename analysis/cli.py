"""The `analysis` command."""

import gc
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from protocols.errors import StudyError, run_command

QUIET_S = 15

app = typer.Typer(
    help="Turn a study's results, or anyone's ratings, into a paper's tables and charts.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)

Source = Annotated[
    Path, typer.Argument(help="A results folder, a folder or journal in it, or a file of ratings.")
]


def _foreign(text: str, metavar: str = "COLUMN") -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(help=text, metavar=metavar)
    return option


@contextmanager
def _progress() -> Iterator[Callable[[str], None]]:
    """A spinner on a terminal. In a log, a line now and then, and none if the work is short."""
    from rich.console import Console
    from rich.text import Text

    console = Console(stderr=True)
    start = last = time.monotonic()
    with console.status("Starting") as status:

        def show(step: str) -> None:
            nonlocal last
            status.update(Text(step))
            if not console.is_terminal and time.monotonic() - last > QUIET_S:
                last = time.monotonic()
                console.print(Text(f"Still working after {last - start:.0f} s. {step}..."))

        yield show


@app.command()
def report(
    source: Source = Path("results"),
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("results/report"),
    subject: Annotated[str | None, _foreign("Who answered.")] = None,
    content: Annotated[str | None, _foreign("The scene or source clip.")] = None,
    condition: Annotated[
        list[str] | None, _foreign("The treatment. Repeat it to cross factors.")
    ] = None,
    stimulus: Annotated[str | None, _foreign("One name for content and condition.")] = None,
    score: Annotated[
        list[str] | None, _foreign("The vote. Repeat it if each criterion has a column.")
    ] = None,
    criterion: Annotated[str | None, _foreign("What was judged, if there are several.")] = None,
    condition_a: Annotated[str | None, _foreign("The first of a pair.")] = None,
    condition_b: Annotated[str | None, _foreign("The second of a pair.")] = None,
    chosen: Annotated[str | None, _foreign("a, b, the chosen condition, or tie.")] = None,
    scale: Annotated[
        str | None, _foreign("Its ends, as 1:5, or labels, as bad,fair,good.", "SCALE")
    ] = None,
    sheet: Annotated[str | None, _foreign("The sheet of a workbook.", "NAME")] = None,
    reference: Annotated[
        str | None, _foreign("The condition to compare the others with.", "NAME")
    ] = None,
    reject: Annotated[
        bool,
        typer.Option(
            "--reject", help="Base the findings on the subjects that BT.500's rule keeps."
        ),
    ] = False,
) -> None:
    """Write report.html, with its figures and tables.

    The options after --out are for CSV, TSV and XLSX files whose columns or scale are not plain.
    """
    headers = {
        "subject": subject, "content": content, "stimulus": stimulus, "criterion": criterion,
        "condition_a": condition_a, "condition_b": condition_b, "chosen": chosen,
    }  # fmt: skip
    columns = {role: [header] for role, header in headers.items() if header}
    columns |= {role: own for role, own in (("condition", condition), ("score", score)) if own}
    with _progress() as progress:
        from analysis.reading.foreign import Options
        from analysis.report import write_report

        page = write_report(
            source, out, Options(columns, scale, sheet, reference, reject), progress
        )
    print(page)


@app.command()
def export(
    source: Annotated[Path, typer.Argument(help="A results folder, or a folder or journal in it.")],
    out: Annotated[Path, typer.Option(help="The folder to write.")],
    format: Annotated[Literal["bids"], typer.Option(help="The standard to follow.")] = "bids",
) -> None:
    """Write the answers and the journals as a BIDS data set."""
    with _progress() as progress:
        from analysis.bids import write_bids

        folders = write_bids(source, out, progress)
    print(*folders, sep="\n")


@app.command()
def power(
    effect: Annotated[
        float | None,
        typer.Option(help="The standardised effect: Cohen's d_z, or d with --between."),
    ] = None,
    pilot: Annotated[
        Path | None, typer.Option(help="Results to take the effects from instead.")
    ] = None,
    protocol: Annotated[
        str | None, typer.Option(help="A protocol, for its test, comparisons and balance.")
    ] = None,
    power: Annotated[
        float, typer.Option(min=0.5, max=0.999, help="The chance of finding the effect.")
    ] = 0.8,
    alpha: Annotated[float, typer.Option(min=1e-6, max=0.2, help="The two-sided level.")] = 0.05,
    comparisons: Annotated[
        int | None, typer.Option(min=1, max=20_000, help="How many share that level.")
    ] = None,
    between: Annotated[
        bool, typer.Option("--between", help="Different subjects see each condition.")
    ] = False,
    out: Annotated[Path, typer.Option(help="The folder for the curve.")] = Path("results/power"),
) -> None:
    """Say how many subjects a study needs, and draw the curve."""
    if (effect is None) == (pilot is None):
        raise StudyError("give either --effect, such as 0.5, or --pilot with a results folder")
    from analysis.planning import Request, plan_study

    print(plan_study(Request(effect, pilot, protocol, power, alpha, comparisons, between), out))


def main() -> None:
    gc.set_threshold(100_000)  # By default, nearly a tenth of a report goes on collecting.
    run_command(app)
