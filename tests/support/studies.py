"""Small studies for tests, and sittings that need no window."""

import numpy as np

from experiment.desk import Desk
from experiment.enrolment import Enrolment
from experiment.observer import Observer
from experiment.runner import run
from experiment.sitting import Sitting
from experiment.study import Study
from protocols.files import validate
from protocols.journal import Journal
from protocols.protocol import Protocol
from protocols.station import ASSUMED

CARD = """
from stimuli.stimulus import Shot, Stimulus

class Card(Stimulus):
    def draw(self, moment):
        for eye in (self.setup.eyes.left, self.setup.eyes.right):
            eye.clear(0.1, 0.2, 0.3, 1.0)
        return Shot(d_near=-0.001 * moment.time, d_far=0.01)
"""
"""A user's stimulus that loads at once."""


def protocol(method="dscqs", contents=2, conditions=3, **keys):
    data = {
        "name": "study",
        "method": method,
        "contents": {f"scene{n}": {"source": "indoor"} for n in range(contents)},
        "conditions": {f"c{n}": {} for n in range(conditions)},
    }
    if method == "dscqs":
        keys["design"] = {"reference": "c0"} | keys.get("design", {})
    return validate(Protocol, data | keys, "test")


def draft(study=None, subject="s1", kind="real", station=ASSUMED):
    return Study(study or protocol()).header(kind, subject, station)


def observer(header, seed=0, kind=Observer):
    return kind(header.protocol, header.viewing, np.random.default_rng(seed))


def sit(journal, participant=None, desk=None, **options):
    participant = participant or observer(journal.header)
    return run(Sitting(journal, participant, journal, **options), desk or Desk())


def in_memory(study, **options):
    return Journal(draft(study, **options))


def attend(results, header, participant=None):
    """Enrol or resume a subject, and run them as far as they go."""
    journal, first = Enrolment(results, header).open(header)
    run(Sitting(journal, participant or observer(header), first), Desk())
    return journal
