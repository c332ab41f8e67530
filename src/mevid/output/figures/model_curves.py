"""A comparison of ODAT-SE models: each one's evidence against beta."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from mevid.evidence.result import Result
from mevid.output.figures import Drawing
from mevid.output.figures.curve import curve_of
from mevid.output.figures.curve_drawing import Refined
from mevid.output.figures.style import beta_axis, evidence_label, legend_beside, literal
from mevid.support.errors import MevidError
from mevid.support.spelling import argument
from mevid.support.text import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Each curve is shown down to this far below its maximum, at the least.
_DEPTH = 10


def drawing(results: Mapping[str, Result]) -> Drawing:
    if others := [name for name, result in results.items() if not result.runs.kind.has_peak]:
        raise MevidError(
            f"{argument('kind')} curves needs ODAT-SE models, and {listing(others)} has no curve "
            "over beta. Use ranking."
        )
    curves = {literal(name): curve_of(result) for name, result in results.items()}
    return partial(_draw, curves)


def _draw(curves: Mapping[str, Refined], ax: Axes) -> None:
    beta_axis(ax)
    ax.set_ylabel("log evidence (band: ± 2 errors)")
    ax.ticklabel_format(axis="y", useOffset=False)
    for number, (name, curve) in enumerate(curves.items()):
        colour, (beta, value, error) = f"C{number}", curve.peak
        shown = evidence_label(value, error)
        label = f"{name}: {shown}" + ", unreliable" * (not curve.is_reliable)
        ax.plot(curve.beta, curve.value, "-" if curve.is_reliable else "--", c=colour, label=label)
        band = curve.value - 2 * curve.error, curve.value + 2 * curve.error
        ax.fill_between(curve.beta, *band, color=colour, alpha=0.2, lw=0)
        ax.plot(beta, value, "o", color=colour, mfc=colour if curve.is_reliable else "white")
    peaks = [curve.peak[1] for curve in curves.values()]
    floor = min(peaks) - max(_DEPTH, 0.2 * np.ptp(peaks))
    in_view = np.concatenate([curve.beta[curve.value > floor] for curve in curves.values()])
    highest = max(np.nanmax(curve.value) for curve in curves.values())
    ax.set_xlim(in_view.min() / 1.2, in_view.max() * 1.2)
    ax.set_ylim(floor, highest + 0.1 * (highest - floor))
    legend_beside(ax)
