"""A comparison in words and aligned columns."""

import math

from mevid.output.text.formatting import (
    Data,
    method_in_words,
    number,
    table,
    with_error,
)
from mevid.support.text import printable


def comparison_report(comparison: Data) -> str:
    models = comparison["models"]
    columns = {
        "model": [model["name"] for model in models],
        "parameters": [number(model["parameter_count"], "{}") for model in models],
        "beta": [number(model["beta"], "{:.4g}") for model in models],
        "noise": [
            ", ".join(number(one, "{:.3g}") for one in model["noise_sigma"]) or "-"
            for model in models
        ],
        "log evidence": [with_error(model["log_evidence"], model["error"]) for model in models],
        "log Bayes factor": [
            with_error(model["log_bayes_factor"], model["log_bayes_factor_error"])
            for model in models
        ],
        "probability": [
            f"{model['probability']:.3g} +/- "
            + number(model["probability_error"], "{:.1g}", "unknown")
            for model in models
        ],
        "method": [
            method_in_words(model["method"]) + ", UNRELIABLE" * (not model["reliable"])
            for model in models
        ],
    }
    shown = {heading: cells for heading, cells in columns.items() if set(cells) != {"-"}}
    lines = [table(list(shown), zip(*shown.values(), strict=True)), ""]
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
