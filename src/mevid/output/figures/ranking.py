"""A comparison: each model's log Bayes factor against the best."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from mevid.output.figures import Drawing
from mevid.output.figures.style import wrapped_label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_NAME_WIDTH, _NAME_LINES, _TITLE_WIDTH, _TITLE_LINES = 24, 2, 48, 6


def drawing(comparison: Mapping[str, Any]) -> Drawing:
    return partial(_draw, comparison)


def _draw(comparison: Mapping[str, Any], ax: Axes) -> None:
    models = comparison["models"]
    if len(ax.figure.axes) == 1:
        ax.figure.figure.set_size_inches(7, min(2 + 0.6 * len(models), 40))
        ax.figure.figure.set_layout_engine("constrained")
    for row, model in enumerate(models):
        fill = "C0" if model["reliable"] else "white"
        bar = 2 * (model["log_bayes_factor_error"] or 0)
        ax.errorbar(
            model["log_bayes_factor"], row, xerr=bar, fmt="o", color="C0", mfc=fill, capsize=3
        )
    labels = [
        f"{wrapped_label(model['name'], _NAME_WIDTH, _NAME_LINES)}\nP = {model['probability']:.3g}"
        + ", unreliable" * (not model["reliable"])
        for model in models
    ]
    ax.set_yticks(range(len(models)), labels)
    ax.set_ylim(len(models) - 0.5, -0.5)
    ax.axvline(0, color="0.5", lw=1)
    ax.set_xlabel("log Bayes factor against the best model (± 2 errors)")
    ax.set_title(
        wrapped_label(comparison["verdict"], _TITLE_WIDTH, _TITLE_LINES), fontsize="medium"
    )
    ax.grid(visible=True, axis="x", alpha=0.4)
