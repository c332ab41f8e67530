"""The table of kinds is whole, and nothing falls through to a default."""

from importlib import import_module

import pytest

import mevid
from mevid.evidence.options import Options
from mevid.evidence.packages import KindPackage, package_of
from mevid.model.kinds import KINDS
from mevid.model.schema import VARIABLES


@pytest.mark.parametrize("kind", KINDS.values(), ids=KINDS)
def test_all_that_a_row_names_exists(kind):
    functions = [name for name in vars(KindPackage) if not name.startswith("_")]
    assert functions and all(callable(getattr(package_of(kind), name)) for name in functions)
    assert {*kind.required, *kind.identity, *kind.row_markers} <= VARIABLES.keys()
    assert {*kind.needed_options} <= {*kind.options} <= {*Options._fields}
    for module in kind.plots.values():
        assert callable(import_module(f"mevid.output.figures.{module}").drawing)


def test_an_unknown_kind_is_refused(poly3):
    with pytest.raises(mevid.MevidError, match="its kind is other"):
        mevid.compute(poly3.assign_attrs(kind="other"))
