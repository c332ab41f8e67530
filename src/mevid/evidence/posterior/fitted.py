"""The fitted parameters of chains, from their draws past the burn-in."""

import numpy as np

from mevid.estimators.common.logspace import kish_size
from mevid.estimators.fit.summaries import distinct_size
from mevid.evidence.fit import Posterior, fit_variables
from mevid.evidence.posterior.chains import chains_of
from mevid.evidence.result import Result
from mevid.support.threads import Workers


def fit(result: Result) -> dict[str, object]:
    """Of the parameters that the evidence used; or of every column, where those are unknown."""
    runs = result.runs
    if "sample" not in runs:
        return {}
    shares = zip(chains_of(runs, Workers()), result.pooled.shares, strict=True)
    kept = [(one.draws, one.rows) for one, share in shares if share > 0]
    if not kept:
        return {}
    first = kept[0][0]
    used = next(filter(None, runs["refined_parameters"]), "").split("\n")
    sampled = set(map(first.column_name, used))
    columns = [i for i, name in enumerate(first.names) if name in sampled or used == [""]]
    points = np.empty((sum(len(rows) for _, rows in kept), len(columns)), order="F")
    # A column at a time, since a long chain's table is too large to copy several times.
    for place, column in enumerate(columns):
        points[:, place] = np.concatenate([draws.sample[rows, column] for draws, rows in kept])
    weights = np.concatenate([draws.weight[rows] for draws, rows in kept])
    density = np.concatenate([draws.traces[-1][rows] for draws, rows in kept])
    effective = float(np.minimum(runs["ess_bulk"], kish_size(weights)))
    if np.isnan(effective):
        effective = distinct_size(points, weights)
    names = [first.names[column] for column in columns]
    posterior = Posterior(names, points, weights, points[density.argmax()], effective)
    return fit_variables(posterior, result.reliable)
