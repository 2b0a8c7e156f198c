"""A sitting at the real window, from the checks before it to the last screen."""

import gc
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from experiment.desk import HELP, Desk
from experiment.enrolment import Enrolment, locked
from experiment.observer import Observer
from experiment.preflight import check_eye_order, check_speed, check_station
from experiment.repertoire import Repertoire
from experiment.runner import run
from experiment.sitting import Sitting, usual_limits
from experiment.study import Study
from protocols.records import Header, Outcome
from protocols.results import study_folder
from protocols.steps import Member

if TYPE_CHECKING:
    from experiment.window import Window


def hold_session(study: Study, draft: Header, results: Path, desk: Desk) -> Outcome:
    """Begin or resume the draft's subject. A simulated one is scripted, and needs xdotool."""
    check_eye_order(draft)
    with locked(study_folder(results, study.protocol.name, draft.kind), draft.subject):
        enrolment = Enrolment(results, draft)
        for notice in enrolment.notices:
            desk.say(notice)

        # Importing these takes seconds, and fails where there is no display.
        from experiment.window import Window

        from experiment.screens.person import Person  # isort: skip
        from experiment.screens.scripted import Scripted  # isort: skip

        with Window(draft.station, kind=draft.kind) as window:
            check_station(window)
            software = draft.software | {"renderer": window.renderer}
            draft = draft.model_copy(update={"station": window.station, "software": software})
            desk.say("Loading the stimuli...")
            viewing = window.station.viewing(enrolment.eye_separation)
            repertoire = _load(
                Repertoire(study, window.ctx, window.eyes, viewing, draft.kind == "real"), window
            )
            if draft.kind == "simulated":
                observer = Observer(study.protocol, viewing, np.random.default_rng(draft.seed))
                person: Person = Scripted(window, study, repertoire, observer)
            else:
                person = Person(window, study, repertoire)
            gc.collect()
            gc.freeze()  # Collections between presentations then have little to look through.
            journal, first_visit = enrolment.open(draft)
            header = journal.header
            desk.say(
                f"{'Resuming' if journal.records else 'Starting'} subject {header.subject}, visit "
                f"{header.visit}, as a {header.kind} run. The journal is {journal.path}"
            )
            if header.kind != "simulated":
                desk.say(HELP)
            return run(Sitting(journal, person, first_visit, _eye_swapper(window)), desk)


def _load(repertoire: Repertoire, window: "Window") -> Repertoire:
    """Load everything behind a blank screen, and refuse a machine that is too slow for it."""
    protocol = repertoire.study.protocol
    limits = usual_limits(protocol, repertoire.viewing)
    window.flip()
    with window.gl():
        loaded = list(repertoire.load())

    def draw(content: str, time: float) -> None:
        stimulus = repertoire.stimuli[content]
        stimulus.draw(stimulus.on_path(time))

    showings = [
        (
            f"{content} under {condition}",
            partial(repertoire.start, content, Member(condition), limits),
            partial(draw, content),
        )
        for content, condition in loaded
    ]
    unflagged = window.station.stereo_hz * (1 - protocol.frames.max_dropped)
    check_speed(window, showings, protocol.frames.min_fps or unflagged)
    with window.gl():
        for stimulus in repertoire.stimuli.values():
            stimulus.stop()
    return repertoire


def _eye_swapper(window: "Window") -> Callable[[], None] | None:

    def swap() -> None:
        display = window.station.display
        window.set_display(display.model_copy(update={"swap_eyes": not display.swap_eyes}))

    return swap if window.station.display.order_by_chance else None
