"""Camera control: how far apart the two cameras are, and which distance lies on the screen."""

from stimuli.camera.controllers import Controller
from stimuli.camera.sight import Sight
from stimuli.camera.solver import solve_dadc, solve_drc
from stimuli.view import Stereo

__all__ = ["Controller", "Sight", "Stereo", "solve_dadc", "solve_drc"]
