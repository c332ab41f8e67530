"""New evaluations of f for ODAT-SE runs: making them, and the evidence that follows from them.

The modules are imported only when they are needed, since most runs have no integration.
"""

from mevid.evidence.request import Request
from mevid.model.integrations import with_integration
from mevid.model.runs import Runs
from mevid.support.threads import Workers

GOOD_ENOUGH = 0.01
"""The error at which the work stops, if the user has named no number of evaluations."""


def integrate(runs: Runs, request: Request, workers: Workers) -> Runs:
    from mevid.evidence.least_squares.integration.making import make_integration
    from mevid.evidence.least_squares.integration.space import load_settings

    settings = load_settings(runs, request.settings)
    return with_integration(runs, make_integration(runs, settings, request))
