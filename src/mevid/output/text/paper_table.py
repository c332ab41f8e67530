"""Small tables for a paper, as CSV, Markdown or LaTeX. Users' text stays text in each."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from mevid.output.text.formatting import Data, method_in_words, to_error, with_error
from mevid.output.text.spreadsheet import quoted
from mevid.support.text import one_line

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    # At the start of a row, these would be read as arguments of the line break before them.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
}
_MARKDOWN_SIGN = re.compile(r"[\\`*_\[\]<>|&~$!#@:]")


class Number(NamedTuple):
    value: float | None
    form: str = "{:.4g}"
    """A format, or the finished figures."""


class Measured(NamedTuple):
    value: float | None
    error: float | None


Cell = str | Number | Measured
Columns = Mapping[str, Sequence[Cell]]


def of_comparison(comparison: Data) -> Columns:
    """A row for each model. A column that no model has a value for is left out."""
    models = comparison["models"]
    datasets = max(len(model["noise_sigma"]) for model in models)
    noise = {
        "noise" + f" {index + 1}" * (datasets > 1): [
            Number([*model["noise_sigma"], *[None] * datasets][index], "{:.3g}") for model in models
        ]
        for index in range(datasets)
    }

    def measured(value: str, error: str) -> list[Measured]:
        return [Measured(model[value], model[error]) for model in models]

    return _without_empty(
        {
            "model": [model["name"] for model in models],
            "parameters": [Number(model["parameter_count"], "{}") for model in models],
            "beta": [Number(model["beta"]) for model in models],
            **noise,
            "log evidence": measured("log_evidence", "error"),
            "log Bayes factor": measured("log_bayes_factor", "log_bayes_factor_error"),
            "probability": [Number(model["probability"], "{:.3g}") for model in models],
            "method": [method_in_words(model["method"]) for model in models],
            "reliable": [_yes_or_no(model["reliable"]) for model in models],
        }
    )


def of_summary(summary: Data) -> list[Columns]:
    """A table with a row for each run and one for them all; then those of any fit and its modes."""
    rows = [*summary["per_run"], {**summary, "run": "all runs"}]
    of_runs: Columns = {
        "run": [row["run"] for row in rows],
        "log evidence": [Measured(row["log_evidence"], row["error"]) for row in rows],
        "reliable": [_yes_or_no(row["reliable"]) for row in rows],
    }
    if not (fitted := summary["parameters"]):
        return [of_runs]

    def rounded(key: str) -> list[Cell]:
        return [_to_its_sd(one, key) for one in fitted]

    of_parameters: Columns = {
        "parameter": [one["name"] for one in fitted],
        "mean": rounded("mean"),
        "standard deviation": rounded("sd"),
        "2.5% quantile": rounded("lower"),
        "97.5% quantile": rounded("upper"),
        "best": rounded("best"),
        "reliable": [_yes_or_no(summary["fit_reliable"])] * len(fitted),
    }
    tables = [of_runs, _without_empty(of_parameters)]
    return [*tables, _of_modes(summary)] if len(summary["modes"]) > 1 else tables


def _of_modes(summary: Data) -> Columns:
    """The mean over separate modes may lie where none of them is, so it is never given alone."""
    rows = [
        (number, mode["share"], one)
        for number, mode in enumerate(summary["modes"], 1)
        for one in mode["parameters"]
    ]
    return {
        "mode": [Number(number) for number, _, _ in rows],
        "share": [Number(share, "{:.2f}") for _, share, _ in rows],
        "parameter": [one["name"] for _, _, one in rows],
        "mean": [_to_its_sd(one, "mean") for _, _, one in rows],
        "standard deviation": [_to_its_sd(one, "sd") for _, _, one in rows],
        "reliable": [_yes_or_no(summary["fit_reliable"])] * len(rows),
    }


def _to_its_sd(parameter: Data, key: str) -> Number:
    return Number(parameter[key], to_error(parameter[key], parameter["sd"]))


def _without_empty(columns: Columns) -> Columns:
    return {
        heading: cells
        for heading, cells in columns.items()
        if any(isinstance(cell, str) or cell.value is not None for cell in cells)
    }


def _yes_or_no(is_so: bool) -> str:
    return "yes" if is_so else "no"


def as_csv(columns: Columns) -> str:
    """Numbers keep all their digits, and each error has a column of its own."""

    def fields(cell: Cell) -> list[str]:
        if isinstance(cell, str):
            return [quoted(cell)]
        numbers = cell if isinstance(cell, Measured) else [cell.value]
        return ["nan" if number is None else repr(number) for number in numbers]

    names = []
    for heading, cells in columns.items():
        name = heading.lower().replace(" ", "_")
        names += [name, f"{name}_error"] if isinstance(cells[0], Measured) else [name]
    rows = ([one for cell in row for one in fields(cell)] for row in _rows(columns))
    return "".join(",".join(row) + "\n" for row in (names, *rows))


def as_markdown(columns: Columns) -> str:
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return _MARKDOWN_SIGN.sub(r"\\\g<0>", one_line(cell))
        return _figures(cell).replace("+/-", "±")

    rule = ["---" if isinstance(cells[0], str) else "---:" for cells in columns.values()]
    rows = (list(map(text, row)) for row in _rows(columns))
    return "".join(f"| {' | '.join(row)} |\n" for row in (list(columns), rule, *rows))


def as_latex(columns: Columns) -> str:
    """A tabular environment that needs no package."""

    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return one_line(cell).translate(str.maketrans(_LATEX))
        if cell.value is None:
            return "--"
        figures = re.sub(r"e\+?(-?)0*(\d+)", r" \\times 10^{\1\2}", _figures(cell))
        return "$" + figures.replace("+/-", r"\pm").replace("unknown", "{?}") + "$"

    alignment = "".join("l" if isinstance(cells[0], str) else "r" for cells in columns.values())
    headings = [r"$\beta$" if heading == "beta" else text(heading) for heading in columns]
    head, *body = (
        " & ".join(row) + r" \\" for row in (headings, *(map(text, row) for row in _rows(columns)))
    )
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, r"\end{tabular}", ""])


def _rows(columns: Columns) -> list[tuple[Cell, ...]]:
    return list(zip(*columns.values(), strict=True))


def _figures(cell: Number | Measured) -> str:
    if cell.value is None:
        return "-"
    return with_error(*cell) if isinstance(cell, Measured) else cell.form.format(cell.value)


WRITERS: dict[str, Callable[[Columns], str]] = {
    ".csv": as_csv,
    ".md": as_markdown,
    ".tex": as_latex,
}
