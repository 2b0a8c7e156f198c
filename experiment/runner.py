"""The one runner: it takes a participant through whatever steps the schedule has left."""

import contextlib

from experiment.calibration import calibrate
from experiment.desk import Desk
from experiment.participant import Interrupted
from experiment.progress import duration, remaining
from experiment.questionnaires import ask, seek_consent
from experiment.screening import check_eyes, screen
from experiment.sitting import Excused, Sitting
from experiment.threshold import measure_threshold
from experiment.trial import TrialRun
from protocols.records import End, Outcome, Paused, Presentation, Repeat, Seen, Stopped
from protocols.schedule import schedule
from protocols.steps import Message, Procedure, Questionnaire, Rest, Step, Trial

PROCEDURES = {
    "consent": seek_consent,
    "eye-check": check_eyes,
    "screening": screen,
    "threshold": measure_threshold,
    "calibration": calibrate,
}


class _Rescheduled(Exception):
    """The experimenter asked for a trial again, so what is left has changed."""


def run(sitting: Sitting, desk: Desk) -> Outcome:
    """Run to the end of the visit, or raise Interrupted."""
    journal, words = sitting.journal, sitting.words
    last = journal.header.visit == sitting.protocol.design.visits
    outcome: Outcome = "completed"
    farewell = words.finished if last else words.visit_finished
    try:
        _take_all(sitting, desk)
    except Excused as excused:
        outcome, farewell = excused.outcome, excused.farewell
    except Interrupted as interruption:
        _store_typed(sitting, desk)
        journal.append(Stopped(reason=interruption.reason))
        if interruption.reason == "display-fault":
            _last_words(sitting, desk, "", words.display_fault)
        raise
    journal.append(End(outcome=outcome))
    sitting.participant.progress = 1.0
    _last_words(sitting, desk, words.thanks, farewell)
    return outcome


def _last_words(sitting: Sitting, desk: Desk, title: str, text: str) -> None:
    with contextlib.suppress(Interrupted):
        sitting.participant.read(title, text)
    _store_typed(sitting, desk)


def _take_all(sitting: Sitting, desk: Desk) -> None:
    journal, protocol = sitting.journal, sitting.protocol
    whole = duration(protocol, schedule(protocol, journal.header.slot, journal.header.visit))
    steps = remaining(journal)
    while steps:
        left = duration(protocol, steps)
        sitting.participant.progress = max(0.0, 1 - left / whole)
        desk.announce(steps[0], sitting.participant.progress, left, journal.of(Presentation))
        try:
            _take(sitting, desk, steps.pop(0))
            _heed(sitting, desk)
        except _Rescheduled:
            steps = [step for step in remaining(journal) if step != Procedure("eye-check")]


def _take(sitting: Sitting, desk: Desk, step: Step) -> None:
    match step:
        case Message():
            sitting.participant.read(step.title, step.text)
            sitting.journal.append(Seen(step=step.name))
        case Rest():
            words = sitting.words
            sitting.participant.wait(words.rest, words.rest_instructions, step.seconds)
            sitting.journal.append(Seen(step=step.name))
        case Questionnaire():
            ask(sitting, step)
        case Procedure():
            PROCEDURES[step.name](sitting)
        case Trial():
            trial = TrialRun(sitting, step)
            trial.introduce()
            for part in trial.parts():
                _heed(sitting, desk)
                desk.trial = step
                trial.take(part)


def _heed(sitting: Sitting, desk: Desk) -> None:
    """Act on what the experimenter typed. This is never called while a stimulus shows."""
    repeat = _store_typed(sitting, desk)
    if desk.paused:

        def resumed() -> bool:
            nonlocal repeat
            repeat |= _store_typed(sitting, desk)
            return not desk.paused

        seconds = sitting.participant.wait("", sitting.words.paused, resumed)
        sitting.journal.append(Paused(seconds=seconds))
    if repeat:
        raise _Rescheduled


def _store_typed(sitting: Sitting, desk: Desk) -> bool:
    """Whether a repeat was among the records."""
    repeat = False
    for record in desk.records():
        if isinstance(record, Repeat) and sitting.journal.outcome:
            desk.say("The visit is over, so no trial can be repeated.")
            continue
        sitting.journal.append(record)
        desk.say(f"The {record.type} is saved.")
        repeat |= isinstance(record, Repeat)
    return repeat
