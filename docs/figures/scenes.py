"""Makes docs/images/indoor.jpg and outdoor.jpg: python docs/figures/scenes.py"""

from pathlib import Path

from PIL import Image

from protocols.condition import Condition
from protocols.content import Content
from protocols.station import Display
from stimuli.gl import headless_context
from stimuli.studio import Studio

MOMENTS = {"indoor": 2.0, "outdoor": 1.0}
"""Seconds along each scene's default path."""


def main() -> None:
    ctx, condition = headless_context(), Condition(camera="mono")
    for name, time in MOMENTS.items():
        studio = Studio(ctx, Content(source=name), Display(mode="left"), (1280, 720))
        studio.stimulus.prepare(condition)
        studio.start(condition)
        studio.draw(time)
        path = Path(__file__).parents[1] / "images" / f"{name}.jpg"
        Image.fromarray(studio.pictures()[0]).save(path, quality=85, optimize=True)


if __name__ == "__main__":
    main()
