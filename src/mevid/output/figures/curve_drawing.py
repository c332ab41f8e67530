"""Drawing the evidence against beta. A process that only draws need import no estimator."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from mevid.evidence.upstream_curve import UpstreamCurve
from mevid.output.figures.style import beta_axis, evidence_label, legend_beside
from mevid.support.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NEAR_THE_TOP = 3.0


class Refined(NamedTuple):
    beta: Array
    value: Array
    error: Array
    peak: tuple[float, float, float]
    """beta, value and error"""
    is_reliable: bool
    name: str = "best estimate"
    colour: str = "black"


def plottable(curve: UpstreamCurve) -> UpstreamCurve:
    """Without beta = 0, which a log axis cannot show, and without what underflowed."""
    shown = (curve.beta > 0) & np.isfinite(curve.value)
    return UpstreamCurve(
        curve.beta[shown], curve.value[shown], None if curve.std is None else curve.std[shown]
    )


def draw(
    curves: list[UpstreamCurve],
    bands: list[Refined],
    focus: float | None,
    ends_at_one: bool,
    ax: Axes,
) -> None:
    beta_axis(ax)
    ax.set_ylabel(
        "log Z(β)  (model evidence at β = 1)" if ends_at_one else "model evidence  log P(D|β)"
    )
    ax.ticklabel_format(axis="y", useOffset=False)
    if not curves:
        ax.text(
            0.5, 0.5, "log Z underflowed at every β above 0", ha="center", transform=ax.transAxes
        )
        return
    for index, (beta, value, std) in enumerate(curves):
        words = "sampler's own sum" + ", mean ± s.d." * (std is not None)
        label = None if index else words
        if std is None:
            ax.plot(beta, value, "x", color="red", label=label)
        else:
            ax.errorbar(
                beta, value, std, fmt="x", color="red", elinewidth=1, capsize=2, label=label
            )
    top = max(curves, key=lambda curve: curve.beta[-1] if ends_at_one else curve.value.max())
    best = len(top.beta) - 1 if ends_at_one else top.best
    beta_best, value_best = top.beta[best], top.value[best]
    label = f"{'last' if ends_at_one else 'maximum'} {value_best:.2f} at β = {beta_best:.3g}"
    ax.plot(beta_best, value_best, "o", ms=13, mfc="none", mec="blue", mew=1.5, label=label)
    for band in bands:
        _draw_refined(ax, band)
    if focus is not None:
        _focus(ax, top, best, bands, focus)
    legend_beside(ax)


def _draw_refined(ax: Axes, band: Refined) -> None:
    known = np.isfinite(band.error)
    line: dict[str, Any] = {"color": band.colour, "lw": 1.2}
    ax.plot(band.beta, np.where(known, band.value, np.nan), label=f"{band.name} ± 2 errors", **line)
    ax.fill_between(
        band.beta,
        band.value - 2 * band.error,
        band.value + 2 * band.error,
        color="0.5",
        alpha=0.3,
        lw=0,
    )
    if np.isfinite(band.value[~known]).any():
        ax.plot(band.beta, band.value, ":", label=f"{band.name}, error unknown", **line)
    beta, value, error = band.peak
    shown = evidence_label(value, error)
    label = f"peak {shown} at β = {beta:.3g}{'' if band.is_reliable else ', unreliable'}"
    ax.plot(beta, value, "D", color=band.colour, ms=5, label=label)


def _focus(ax: Axes, curve: UpstreamCurve, best: int, bands: list[Refined], factor: float) -> None:
    """Show the tops of all the curves, which trapped runs can set far apart."""
    tops = [_top(curve, best, factor)]
    for band in filter(lambda band: np.isfinite(band.peak[1]), bands):
        refined = plottable(UpstreamCurve(band.beta, band.value, None))
        tops.append(_top(refined, refined.best, factor))
    limits, values = (np.concatenate(part) for part in zip(*tops, strict=True))
    margin = max(0.1 * np.ptp(values), 0.3)
    ax.set_xlim(limits.min(), limits.max())
    ax.set_ylim(values.min() - margin, values.max() + margin)


def _top(curve: UpstreamCurve, best: int, factor: float) -> tuple[Array, Array]:
    """The limits in beta of the peak's top, widened up to threefold, and the values between."""
    log_beta = np.log(curve.beta)
    is_near = (np.abs(curve.value - curve.value[best]) < _NEAR_THE_TOP) | (
        np.abs(np.arange(len(log_beta)) - best) <= 1
    )
    reach = (log_beta[is_near][[0, -1]] - log_beta[best] + [-0.05, 0.05]) * (1 + 2 * factor)
    limits = np.exp(np.clip(log_beta[best] + reach, log_beta[0] - 0.2, log_beta[-1] + 0.2))
    inside = (limits[0] <= curve.beta) & (curve.beta <= limits[1])
    bars = 0 if curve.std is None else np.nan_to_num(curve.std[inside])
    return limits, np.append(curve.value[inside] - bars, curve.value[inside] + bars)
