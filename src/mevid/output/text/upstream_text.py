"""The text format of odatse_plt_model_evidence."""

from mevid.evidence.upstream_curve import UpstreamCurve


def format_curve(curve: UpstreamCurve) -> str:
    beta, value, best = curve.beta.tolist(), curve.value.tolist(), curve.best
    columns = {"Tstep": list(range(len(beta))), "beta": beta}
    if curve.std is None:
        columns["model_evidence"] = value
    else:
        columns |= {"average model_evidence": value, "standard deviation": curve.std.tolist()}
    lines = [
        f"# max log_P(D;beta) = {value[best]} at Tstep = {best}, beta = {beta[best]}",
        *(f"# ${number}: {name}" for number, name in enumerate(columns, 1)),
        *("  ".join(map(str, row)) for row in zip(*columns.values(), strict=True)),
    ]
    return "\n".join(lines) + "\n"
