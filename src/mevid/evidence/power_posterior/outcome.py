"""What is found of one run, be it from its draws or from its program's sums."""

from collections.abc import Mapping
from typing import NamedTuple

from mevid.model.findings import Finding
from mevid.support.arrays import Array


class Outcome(NamedTuple):
    stones: Array
    """The run's entries on the dimension `stone`, in the order of rising power."""
    variables: Mapping[str, Array | float]
    """The run's values. Those on `stone` are in the order of `stones`."""
    findings: Mapping[Finding, str]
    """Each with what to add to its words."""
