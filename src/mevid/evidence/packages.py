"""What the package of each kind provides. The table of kinds names the packages."""

from importlib import import_module
from typing import Any, Protocol, cast

from mevid.evidence.options import Options
from mevid.evidence.request import Request
from mevid.evidence.result import Result
from mevid.model.kinds import Kind
from mevid.model.runs import Runs
from mevid.support.arrays import Array
from mevid.support.threads import Workers


class KindPackage(Protocol):
    def option_variables(self, runs: Runs, options: Options) -> dict[str, Any]:
        """The checked options as variables. Those left out stay as the runs have them."""

    def estimate_each_run(self, runs: Runs, workers: Workers) -> Runs:
        """The runs with their own results and `findings`."""

    def pool(self, runs: Runs, beta: float | None) -> Result:
        """One result from estimated runs, none of which repeats another.

        `beta` replaces the peak, and is given only to a kind that has one.
        """

    def fit(self, result: Result) -> dict[str, object]:
        """The variables of the fitted parameters, or none if the runs hold no positions."""

    def integrate(self, runs: Runs, request: Request, workers: Workers) -> Runs:
        """Computed runs, with new evaluations among their variables of the stage "integrate"."""

    def describe_result(self, runs: Runs, result: Result) -> dict[str, Any]:
        """What the summary says of this kind only."""

    def describe_runs(self, runs: Runs, result: Result) -> dict[str, Array]:
        """The columns of the summary's table of runs, from `log_evidence` and `error` on."""

    def compare_estimators(self, result: Result) -> list[dict[str, Any]]:
        """What each estimator gives on its own, where the result is a choice among several."""


def package_of(kind: Kind) -> KindPackage:
    return cast(KindPackage, import_module(f"mevid.evidence.{kind.name}"))
