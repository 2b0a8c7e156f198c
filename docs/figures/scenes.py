"""Makes docs/images/indoor.jpg and outdoor.jpg: python docs/figures/scenes.py"""

from pathlib import Path

from PIL import Image

from protocols.condition import Condition
from protocols.content import Content
from protocols.station import Display
from stimuli.gl import headless_context
from stimuli.stimulus import Moment
from stimuli.studio import Studio
from stimuli.view import Pose

MOMENTS = {
    "indoor": Moment(2.0, Pose(0.6, 1.6, 5.9, 0.13, -0.07)),
    "outdoor": Moment(1.0, Pose(11.2, 1.6, 1.3, 0.2, -0.03)),
}


def main() -> None:
    ctx, condition = headless_context(), Condition(camera="mono")
    for name, moment in MOMENTS.items():
        studio = Studio(ctx, Content(source=name), Display(mode="left"), (1280, 720))
        studio.stimulus.prepare(condition)
        studio.start(condition)
        studio.stimulus.draw(moment)
        path = Path(__file__).parents[1] / "images" / f"{name}.jpg"
        Image.fromarray(studio.pictures()[0]).save(path, quality=85, optimize=True)


if __name__ == "__main__":
    main()
