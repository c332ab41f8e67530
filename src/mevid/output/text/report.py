"""A summary in words and aligned columns."""

from collections.abc import Sequence

from mevid.model.kinds import AS_ERROR, KINDS, Kind
from mevid.output.text.fit_report import fit_report
from mevid.output.text.formatting import (
    Data,
    first_lines,
    method_in_words,
    more_lines,
    noise_levels,
    number,
    table,
    with_error,
    wrapped,
)
from mevid.support.text import one_line, printable

# The most lines of each sort that a summary prints. --json has them all.
_MOST_RUNS, _MOST_WARNINGS, _MOST_STEPS = 8, 8, 6
_WHY_TRUST = {
    "ladder": "It rests on column 5, and its error allows for slow mixing",
    "anchored_ladder": "It follows the ladder's steps from a hotter beta at which recycling holds",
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
            ("documented maximum", f"{number(documented['log_evidence'], '{:.6f}')} {where}")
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
        sizes = (number(summary[name], "{:,.0f}") for name in ("ess_bulk", "ess_folded"))
        rows.append(("R-hat", f"{summary['r_hat']:.3f} (split, rank-normalised)"))
        rows.append(("effective draws", "{} in the bulk, {} folded".format(*sizes)))
    if "bridge_offset" in summary:
        added = f"{summary['bridge_offset']:+.4f}, by which the function exceeds the logged density"
        rows.append(("constant added", added))
    if noise := noise_levels(summary):
        rows.append(("noise sigma", noise))
    if summary["spread"] is not None:
        rows.append(("spread between runs", f"{summary['spread']:.3g}"))
    title = f"Model evidence from {count} {KINDS[summary['kind']].run_noun}{'s' * (count != 1)}"
    return "\n".join([title, *(wrapped(text, f"  {label:22}") for label, text in rows)])


def _integration_rows(summary: Data) -> list[tuple[str, str]]:
    calls, alone = summary["integrations"], summary["runs_alone"]
    count, batches = (sum(call[key] for call in calls) for key in ("evaluations", "batches"))
    off_by = number(alone["off_by"], ", off by {:+.3f}", "") if summary["reliable"] else ""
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
        sections.append(
            "\n".join(["Warnings", *first_lines(others, _MOST_WARNINGS, "warnings"), last])
        )
    if summary["parameters"]:
        sections.append(fit_report(summary))
    if summary["estimates"]:
        rows = [
            [
                method_in_words(one["method"]),
                with_error(one["log_evidence"], one["error"]),
                number(one["spread"], "{:.3g}"),
            ]
            for one in summary["estimates"]
        ]
        sections.append(table(["estimator", "log evidence", "spread between runs"], rows))
    runs = summary["per_run"]
    if "log_evidence" in runs[0]:
        at = f" at the pooled beta = {summary['beta']:.5g}" if summary["beta"] else ""
        lines = [f"Each run alone{at}", _runs_table(runs[:_MOST_RUNS], KINDS[summary["kind"]])]
        sections.append("\n".join([*lines, *more_lines(len(runs) - _MOST_RUNS, "runs")]))
    origin = [f"  {r['run']}: {r['source'] or 'arrays'} ({r['source_format']})" for r in runs]
    notes = [one_line(f"  {name} = {value}") for name, value in summary["metadata"].items()]
    history = [f"  {line}" for line in summary["history"]]
    lines = ["Sources", *first_lines(origin, _MOST_RUNS, "runs"), "Metadata", *notes, "History"]
    lines += first_lines(history[::-1], _MOST_STEPS, "steps before these")[::-1]
    return printable("\n\n".join([*sections, "\n".join(lines)]))


def _runs_table(runs: Sequence[Data], kind: Kind) -> str:
    shown = {
        key: column
        for key, column in kind.columns.items()
        if any(run.get(key) is not None for run in runs)
    }
    rows = [
        [
            run["run"],
            with_error(run["log_evidence"], run["error"]),
            "yes" if run["reliable"] else "no",
            *(
                _root(run[key]) if form == AS_ERROR else number(run[key], form)
                for key, (_, form) in shown.items()
            ),
        ]
        for run in runs
    ]
    lines = [
        table(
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


def _root(variance: float | None) -> str:
    if variance is None:
        return "-"
    return "negative" if variance < -1e-12 else f"{abs(variance) ** 0.5:.3f}"
