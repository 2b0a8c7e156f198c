"""The power curve."""

import numpy as np
from matplotlib.figure import Figure

from analysis.charts import style


def power_curves(
    sizes: np.ndarray, curves: dict[str, np.ndarray], wanted: float, unit: str
) -> Figure:
    figure, axes = style.panels(1, 1, style.COLUMN, 2.1 + 0.15 * len(curves))
    panel, keys = axes[0, 0], []
    for index, power in enumerate(curves.values()):
        colour, dashes = style.SERIES[index], style.DASHES[index % len(style.DASHES)]
        keys += panel.plot(sizes, 100 * power, color=colour, ls=dashes)
        for first in np.flatnonzero(power >= wanted)[:1]:
            panel.plot(sizes[first], 100 * power[first], "o", color=colour, ms=4)
    panel.axhline(100 * wanted, color=style.GREY, lw=0.6, zorder=1)
    panel.set(xlim=(0, sizes[-1]), ylim=(0, 101), yticks=range(0, 101, 20))
    panel.set(xlabel=unit, ylabel="Power (%)")
    panel.locator_params(axis="x", integer=True)
    names = [style.wrapped(name, 54, 1) for name in curves]
    figure.legend(keys, names, loc="outside upper center", handlelength=2.4)
    return figure
