from functools import partial

import pytest
from driving import Driver
from hosting import Host
from studies import CARD

QUICK = {
    "contents": '{ card = "card.py:Card" }',
    "conditions": "{ one = {}, two = {} }",
    "design": '{ reference = "one", practice = 0 }',
    "timing": "{ presentation = 0.2, grey = 0.1, showings = 1 }",
    "screening": "{ enabled = false, eye_order = false }",
    "calibration": "{ enabled = false }",
}


@pytest.fixture(scope="session")
def drive(start_xserver):
    """Starts `experiment run` with the given arguments, in an interpreter that is kept warm."""
    server = start_xserver((640, 360))
    yield partial(Driver, server, host=Host(server))
    server.close()


@pytest.fixture
def quick(tmp_path):
    """Writes a short protocol with the given TOML values. Returns the arguments that run it."""

    def write(**keys):
        (tmp_path / "card.py").write_text(CARD)
        lines = [f"{key} = {value}" for key, value in (QUICK | keys).items()]
        (tmp_path / "quick.toml").write_text("\n".join(lines), encoding="utf-8")
        return [tmp_path / "quick.toml", "--subject", "007", "--results", tmp_path / "results"]

    return write
