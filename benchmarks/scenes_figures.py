"""How a whole stereo frame's time grows with the number of figures, all in one run.

python benchmarks/scenes_figures.py [--figures 25 50 100 200] [--quality low] [--size 960x540]
"""

import argparse
from statistics import median
from time import perf_counter

from protocols.condition import Condition
from protocols.content import Content
from protocols.station import Display
from stimuli.bench import time_frames
from stimuli.gl import headless_context
from stimuli.options import parse_size
from stimuli.studio import Studio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", nargs="?", default="outdoor")
    parser.add_argument("--figures", nargs="+", type=int, default=[25, 50, 100, 200])
    parser.add_argument("--size", type=parse_size, default="960x540")
    parser.add_argument("--quality", default="low")
    parser.add_argument("--frames", type=int, default=30)
    given = parser.parse_args()
    ctx, frames = headless_context(), []
    print("figures  frame ms  ratio of frames  ratio of figures  posing ms")
    for figures in given.figures:
        content = Content(source=given.scene, quality=given.quality, figures=figures)
        studio = Studio(ctx, content, Display(), given.size)
        timings = time_frames(studio, {"dadc": Condition(camera="dadc")}, given.frames)
        frames.append(timings["dadc"]["median_ms"])
        posing = []
        for frame in range(50):
            began = perf_counter()
            studio.stimulus.world.advance(frame / 120)
            posing.append(1000 * (perf_counter() - began))
        print(
            f"{figures:>7}{frames[-1]:>10.1f}{frames[-1] / frames[0]:>17.2f}"
            f"{figures / given.figures[0]:>18.2f}{median(posing):>11.2f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
