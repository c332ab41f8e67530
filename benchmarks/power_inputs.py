"""Large logs of power posteriors, to be timed."""

import numpy as np

from benchmarks.power_problems import schedule

POWERS, PARAMETERS = schedule(100), 30
BEAST_NAMES = ("delta", "source", "destination", "theta", "pathLikelihood")


def revbayes_rows(power, log_likelihood):
    return (f"{100 * row}\t{power:g}\t{value:g}\n" for row, value in enumerate(log_likelihood, 1))


def beast_rows(power, log_likelihood):
    prior = np.random.default_rng(0).normal(-40, 3, len(log_likelihood)).tolist()
    for row, (value, base) in enumerate(zip(log_likelihood, prior, strict=True), 1):
        yield f"{100 * row}\t{value}\t{value + base}\t{base}\t{power}\t{power * value + base}\n"


def table_rows(power, log_likelihood):
    return (f"{row} {power} {value}\n" for row, value in enumerate(log_likelihood))


# The header, the rows, and about how many bytes each has.
LAYOUTS = {
    "BEAST 1": ("\t".join(["state", *(f"path.{name}" for name in BEAST_NAMES)]), beast_rows, 103),
    "RevBayes": ("state\tpower\tlikelihood", revbayes_rows, 26),
    "a table": ("step beta log_likelihood", table_rows, 45),
}


def write_log(path, program, megabytes):
    """Exact draws of a Gaussian problem."""
    header, rows, row_bytes = LAYOUTS[program]
    rng, draws = np.random.default_rng(0), megabytes * 10**6 // row_bytes // len(POWERS)
    with open(path, "w") as file:
        print(header, file=file)
        for power in POWERS.tolist():
            values = -6000 - 500 * rng.chisquare(PARAMETERS, draws) / (1 + 1000 * power)
            file.writelines(rows(power, values.tolist()))
    return path
