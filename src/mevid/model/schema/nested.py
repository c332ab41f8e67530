"""The variables of nested sampling. Its points lie along `draw`, by rising likelihood."""

from mevid.model.schema.variable import Variable, group

_POINTS = "log_likelihood live_points log_prior_mass point_mode"
_BIRTHS = "log_likelihood log_likelihood_birth sample, or the source's ranks"

# fmt: off
VARIABLES: dict[str, Variable] = {
    **group(
        "ingest", "run", since=2,
        point_count=("number of points that the run has, which shows if some are dropped",),
        insertion_score=(
            "standard score of the test that new points fell evenly among the live ones",
            "their mean rank, or Moran's statistic of their lifetimes", _BIRTHS),
        kinship_score=(
            "standard score of the test that new points kept away from the live ones",
            "rank correlation of age with the distance to the nearest live point", _BIRTHS),
    ),
    **group(
        "ingest", "run draw", since=2,
        live_points=("number of points that were live when the point died",),
        log_likelihood_birth=("contour at which the point was born; -inf is the prior",),
        point_mode=("mode of the point, where the sampler ran its modes apart",),
        log_prior_mass=("log of the prior mass that such a sampler gave the dead point",),
    ),
    **group(
        "compute", "run", since=2,
        information=("information of the posterior, in nats", "<log L> - log Z", _POINTS),
        live_share=(
            "share of the evidence in the points that were live at the end", "sum of weights",
            _POINTS),
    ),
}
# fmt: on
