"""The fitted parameters and their modes, in aligned columns."""

from mevid.evidence.fit import FEWEST_EFFECTIVE
from mevid.output.text.formatting import (
    Data,
    more_lines,
    number,
    quantity,
    table,
    to_error,
)

_MOST_PARAMETERS, _MOST_MODES = 30, 4
_MIRROR_HINT = "  If they are mirror images, --exchangeable puts their groups in order."
_TOO_FEW = f"  The evidence is sound, but the parameters need {FEWEST_EFFECTIVE} effective draws."
_OTHER_RUNS = "  The evidence is sound, but the runs that have logs do not account for it."


def fit_report(summary: Data) -> str:
    parameters, modes = summary["parameters"][:_MOST_PARAMETERS], summary["modes"]
    standing = "reliable" if summary["fit_reliable"] else "UNRELIABLE"
    draws = number(summary["fit_effective_draws"], "{:,.0f}", "an unknown number of")
    rows = [
        [
            one["name"],
            quantity(one["mean"], one["sd"]),
            f"{to_error(one['lower'], one['sd'])} to {to_error(one['upper'], one['sd'])}",
            to_error(one["best"], one["sd"]),
        ]
        for one in parameters
    ]
    lines = [
        f"Parameters ({draws} effective draws; {standing})",
        table(["name", "mean +/- sd", "95% interval", "best"], rows),
        *more_lines(len(summary["parameters"]) - _MOST_PARAMETERS, "parameters"),
    ]
    if summary["reliable"] and not summary["fit_reliable"]:
        is_few = (summary["fit_effective_draws"] or 0) < FEWEST_EFFECTIVE
        lines.append(_TOO_FEW if is_few else _OTHER_RUNS)
    if len(modes) > 1:
        columns = {
            f"mode {index} ({mode['share']:.0%})": [
                quantity(one["mean"], one["sd"]) for one in mode["parameters"][:_MOST_PARAMETERS]
            ]
            for index, mode in enumerate(modes[:_MOST_MODES], 1)
        }
        names = [one["name"] for one in parameters]
        lines += [
            f"  The posterior has {len(modes)} separate modes, which the table above mixes.",
            *[_MIRROR_HINT] * ("objective" in summary),
            table(["name", *columns], zip(names, *columns.values(), strict=True)),
            *more_lines(len(modes) - _MOST_MODES, "modes"),
        ]
    return "\n".join(lines)
