"""Summaries and comparisons in words and aligned columns."""

import math
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from mevid.model.kinds import KINDS
from mevid.support.text import one_line, printable

Data = Mapping[str, Any]

_WIDTH = 100
# The most lines of each sort that a summary prints. --json has them all.
_MOST_RUNS, _MOST_PARAMETERS, _MOST_MODES, _MOST_WARNINGS, _MOST_NOTES = 8, 30, 4, 8, 6
_WHY_TRUST = {
    "ladder": "It rests on column 5, and its error allows for slow mixing",
    "anchored_ladder": "It follows the ladder's steps from the last beta at which recycling holds",
    "recycled": "It uses every proposal, where the ladder uses one per walker and temperature",
    "recycled_with_surface": "It uses every proposal, with a fitted surface to cancel their noise",
    "gaussian_peak_surface": "It rests on a surface that fits the proposals around the peak",
    "mesh_sum": "It is the sum over the mesh nodes that the walkers tried",
    "smc": "Its error is the larger of the incremental one, which is often low, and the families'",
    "integration": "It rests on new evaluations, after a search that did not rely on the runs",
    "gelfand_dey": "It compares the draws with a density that was fitted to them",
    "bridge": "It compares the draws with new evaluations of the posterior",
    "stepping_stones": "It is the mean in Z of the program's own sums, and its runs agree",
    "mbar": "It uses every draw at every power that it suits, and allows for autocorrelation",
    "nested_sampling": "Its error is that of the prior masses, and assumes that no mode was missed",
}
_MIRROR_HINT = "  If they are mirror images, --exchangeable puts their groups in order."
_OBJECTIVES = {
    "squares": "the weighted sum of squares",
    "root": "the square root of the weighted sum of squares",
    "nll": "minus a normalised log likelihood",
}
_ORIGINS = {
    "option": "as --objective says",
    "settings": "as the solver's settings say",
    "assumed": "assumed; see --objective",
}
# The heading and the format of each column of the runs' table.
_RUN_COLUMNS = {
    "powers": ("powers", "{}"),
    "log_evidence_stepping_stones": ("stepping stones", "{:.6f}"),
    "log_evidence_path_sampling": ("path sampling", "{:.6f}"),
    "least_overlap": ("overlap", "{:.2f}"),
    "burn_in": ("burn-in", "{}"),
    "effective_draws": ("effective draws", "{:.0f}"),
    "variance_incremental": ("incremental", None),
    "variance_lee_whiteley": ("Lee-Whiteley", None),
    "variance_fixed_lag": ("fixed-lag", None),
    "lag": ("lag", "{}"),
    "initial_family_ess": ("family ESS", "{:.1f}"),
    "acceptance": ("acceptance", "{:.3f}"),
    "effective_points": ("eff. points", "{:.0f}"),
    "least_f": ("least f", "{:.5g}"),
    "point_count": ("points", "{:,.0f}"),
    "live_points": ("live points", "{:,.0f}"),
    "information": ("information", "{:.2f}"),
    "live_share": ("live at the end", "{:.1%}"),
    "insertion_score": ("insertion", "{:+.1f}"),
    "kinship_score": ("kinship", "{:+.1f}"),
}


def with_error(value: float | None, error: float | None, scientific: bool = False) -> str:
    """To the second digit of the error. `scientific` is for a quantity that can be of any size."""
    if value is None or not math.isfinite(value):
        return "none"
    if scientific:
        return (
            f"{to_error(value, error)} +/- {'unknown' if error is None else to_error(error, error)}"
        )
    if not error:
        return f"{value:.3f} +/- unknown" if error is None else f"{value:.3f}"
    digits = min(max(1 - math.floor(math.log10(error)), 2), 8)
    return f"{value:.{digits}f} +/- {error:.{digits}f}"


def to_error(value: float | None, error: float | None) -> str:
    """The value alone, down to the second digit of the error."""
    if value is None or not (value and error):
        return _number(value, "{:.6g}")
    digits = 2 + math.floor(math.log10(abs(value))) - math.floor(math.log10(error))
    return f"{value:#.{min(max(digits, 1), 16)}g}".replace(".e", "e").removesuffix(".")


def headline(summary: Data) -> str:
    """The result in a few lines."""
    count = summary["runs"]
    at = f" at beta = {summary['beta']:.5g}" if summary["beta"] else ""
    rows = [("refined log evidence", _with_standing(summary, at))]
    if not summary["reliable"] and summary["lower_bound"] is not None:
        bound = f"{summary['lower_bound']:.2f}, with 95% confidence however poor the sampling"
        rows.append(("lower bound", bound))
    if "runs_alone" in summary:
        rows += _integration_rows(summary)
    if "objective" in summary:
        form, origin = _OBJECTIVES[summary["objective"]], _ORIGINS[summary["objective_from"]]
        rows.append(("f is taken as", f"{form} ({origin})"))
    if documented := summary.get("documented"):
        spread = (
            "" if documented["std"] is None else f", standard deviation {documented['std']:.3g}"
        )
        where = f"at Tstep {documented['tstep']}, beta = {documented['beta']:.5g}{spread}"
        rows.append(
            ("documented maximum", f"{_number(documented['log_evidence'], '{:.6f}')} {where}")
        )
        for index, difference in enumerate(documented["differences"]):
            rows.append(
                (
                    "" if index else "they differ by",
                    f"{difference['size']:+.3f}: {difference['cause']}",
                )
            )
    for method in ("stepping_stones", "path_sampling"):
        if (value := summary.get(f"log_evidence_{method}")) is not None:
            rows.append((method_in_words(method), f"{value:.6f}"))
    if summary.get("r_hat") is not None:
        sizes = (_number(summary[name], "{:,.0f}") for name in ("ess_bulk", "ess_folded"))
        rows.append(("R-hat", f"{summary['r_hat']:.3f} (split, rank-normalised)"))
        rows.append(("effective draws", "{} in the bulk, {} folded".format(*sizes)))
    if "bridge_offset" in summary:
        added = f"{summary['bridge_offset']:+.4f}, by which the function exceeds the logged density"
        rows.append(("constant added", added))
    if any(summary.get("noise_sigma", ())):
        pairs = zip(summary["noise_sigma"], summary["noise_sigma_error"], strict=True)
        rows.append(("noise sigma", ", ".join(with_error(*one, scientific=True) for one in pairs)))
    if summary["spread"] is not None:
        rows.append(("spread between runs", f"{summary['spread']:.3g}"))
    title = f"Model evidence from {count} {KINDS[summary['kind']].run_noun}{'s' * (count != 1)}"
    return "\n".join([title, *(wrapped(text, f"  {label:22}") for label, text in rows)])


def _integration_rows(summary: Data) -> list[tuple[str, str]]:
    calls, alone = summary["integrations"], summary["runs_alone"]
    count, batches = (sum(call[key] for call in calls) for key in ("evaluations", "batches"))
    off_by = _number(alone["off_by"], ", off by {:+.3f}", "") if summary["reliable"] else ""
    rows = [
        ("new evaluations", f"{count:,} in {batches} batches, by {one_line(calls[-1]['command'])}"),
        ("the runs alone", _with_standing(alone) + off_by),
    ]
    return rows + [("proved exchangeable", calls[-1]["groups"])] * bool(calls[-1]["groups"])


def _with_standing(result: Data, at: str = "") -> str:
    standing = "reliable" if result["reliable"] else "UNRELIABLE"
    value = with_error(result["log_evidence"], result["error"])
    return f"{value}{at} ({method_in_words(result['method'])}; {standing})"


def summary_report(summary: Data) -> str:
    sections = [headline(summary)]
    if summary["reliable"]:
        sections.append(wrapped(f"Trust the refined value. {_WHY_TRUST[summary['method']]}."))
    if summary["warnings"]:
        # The last one can say what to do.
        *others, last = (wrapped(line, "  - ") for line in summary["warnings"])
        sections.append("\n".join(["Warnings", *_first(others, _MOST_WARNINGS, "warnings"), last]))
    if summary["parameters"]:
        sections.append(_fit_report(summary))
    if summary["estimates"]:
        rows = [
            [
                method_in_words(one["method"]),
                with_error(one["log_evidence"], one["error"]),
                _number(one["spread"], "{:.3g}"),
            ]
            for one in summary["estimates"]
        ]
        sections.append(_table(["estimator", "log evidence", "spread between runs"], rows))
    runs = summary["per_run"]
    if "log_evidence" in runs[0]:
        at = f" at the pooled beta = {summary['beta']:.5g}" if summary["beta"] else ""
        lines = [f"Each run alone{at}", _runs_table(runs[:_MOST_RUNS])]
        sections.append("\n".join([*lines, *_more(len(runs) - _MOST_RUNS, "runs")]))
    origin = [f"  {r['run']}: {r['source'] or 'arrays'} ({r['source_format']})" for r in runs]
    notes = [one_line(f"  {name} = {value}") for name, value in summary["metadata"].items()]
    history = [f"  {line}" for line in summary["history"]]
    lines = ["Sources", *_first(origin, _MOST_RUNS, "runs"), "Metadata", *notes, "History"]
    lines += _first(history[::-1], _MOST_NOTES, "steps before these")[::-1]
    return printable("\n\n".join([*sections, "\n".join(lines)]))


def _first(lines: Sequence[str], most: int, noun: str) -> list[str]:
    return [*lines[:most], *_more(len(lines) - most, noun)]


def _more(count: int, noun: str) -> list[str]:
    return [f"  ({count:,} more {noun}; --json lists all)"] if count > 0 else []


def _fit_report(summary: Data) -> str:
    parameters, modes = summary["parameters"][:_MOST_PARAMETERS], summary["modes"]
    standing = "reliable" if summary["fit_reliable"] else "UNRELIABLE"
    draws = _number(summary["fit_effective_draws"], "{:,.0f}", "an unknown number of")
    rows = [
        [
            one["name"],
            with_error(one["mean"], one["sd"], scientific=True),
            f"{to_error(one['lower'], one['sd'])} to {to_error(one['upper'], one['sd'])}",
            to_error(one["best"], one["sd"]),
        ]
        for one in parameters
    ]
    lines = [
        f"Parameters ({draws} effective draws; {standing})",
        _table(["name", "mean +/- sd", "95% interval", "best"], rows),
        *_more(len(summary["parameters"]) - _MOST_PARAMETERS, "parameters"),
    ]
    if len(modes) > 1:
        columns = {
            f"mode {number} ({mode['share']:.0%})": [
                with_error(one["mean"], one["sd"], scientific=True)
                for one in mode["parameters"][:_MOST_PARAMETERS]
            ]
            for number, mode in enumerate(modes[:_MOST_MODES], 1)
        }
        names = [one["name"] for one in parameters]
        lines += [
            f"  The posterior has {len(modes)} separate modes, which the table above mixes.",
            *[_MIRROR_HINT] * ("objective" in summary),
            _table(["name", *columns], zip(names, *columns.values(), strict=True)),
            *_more(len(modes) - _MOST_MODES, "modes"),
        ]
    return "\n".join(lines)


def _runs_table(runs: Sequence[Data]) -> str:
    shown = {
        key: column
        for key, column in _RUN_COLUMNS.items()
        if any(run.get(key) is not None for run in runs)
    }
    rows = [
        [
            run["run"],
            with_error(run["log_evidence"], run["error"]),
            "yes" if run["reliable"] else "no",
            *(
                _number(run[key], form) if form else _root(run[key])
                for key, (_, form) in shown.items()
            ),
        ]
        for run in runs
    ]
    lines = [
        _table(
            ["run", "log evidence", "reliable", *(heading for heading, _ in shown.values())], rows
        )
    ]
    if "variance_incremental" in shown:
        lines.append(
            "  The incremental and Lee-Whiteley columns are standard errors of the ladder's log Z."
        )
    if "insertion_score" in shown:
        lines.append(
            "  The last scores test the new points. In a sound run they lie within 3 of 0."
        )
    if parameters := next(filter(None, (run.get("refined_parameters") for run in runs)), ""):
        lines.append(wrapped(parameters.replace("\n", ", "), "  The estimate is over: "))
    return "\n".join(lines)


def comparison_report(comparison: Data) -> str:
    models = comparison["models"]
    columns = {
        "model": [model["name"] for model in models],
        "parameters": [_number(model["parameter_count"], "{}") for model in models],
        "beta": [_number(model["beta"], "{:.4g}") for model in models],
        "noise": [
            ", ".join(_number(one, "{:.3g}") for one in model["noise_sigma"]) or "-"
            for model in models
        ],
        "log evidence": [with_error(model["log_evidence"], model["error"]) for model in models],
        "log Bayes factor": [
            with_error(model["log_bayes_factor"], model["log_bayes_factor_error"])
            for model in models
        ],
        "probability": [
            f"{model['probability']:.3g} +/- "
            + _number(model["probability_error"], "{:.1g}", "unknown")
            for model in models
        ],
        "method": [
            method_in_words(model["method"]) + ", UNRELIABLE" * (not model["reliable"])
            for model in models
        ],
    }
    shown = {heading: cells for heading, cells in columns.items() if set(cells) != {"-"}}
    lines = [_table(list(shown), zip(*shown.values(), strict=True)), ""]
    best = models[0]["name"]
    for model in models[1:]:
        factor = _exponential(-model["log_bayes_factor"])
        lines.append(f"Bayes factor of {best} over {model['name']}: {factor} ({model['verdict']})")
        if (harmonic := model["log_bayes_factor_harmonic"]) is not None:
            lines.append(f"  by the harmonic mean: {_exponential(-harmonic)} (log {-harmonic:.4f})")
    return printable("\n".join([*lines, f"Verdict: {comparison['verdict']}."]))


def _exponential(log: float) -> str:
    if abs(log) < 700:
        return f"{math.exp(log):.4g}"
    exponent, fraction = divmod(log / math.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:+.0f}"


def method_in_words(method: str) -> str:
    names = {"gelfand_dey": "Gelfand-Dey", "smc": "SMC", "mbar": "MBAR"}
    return names.get(method, method.replace("_", " "))


def _number(value: float | None, form: str, missing: str = "-") -> str:
    return missing if value is None else form.format(value)


def _root(variance: float | None) -> str:
    return (
        "-"
        if variance is None
        else "negative"
        if variance < -1e-12
        else f"{abs(variance) ** 0.5:.3f}"
    )


def wrapped(text: str, lead: str = "") -> str:
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(
        text, _WIDTH, initial_indent=lead, subsequent_indent=" " * len(lead), **options
    )


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [headings, *([one_line(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(("  " + "  ".join(map(str.ljust, line, widths))).rstrip() for line in lines)
