"""The Python functions do what the commands do, and speak of their own arguments."""

import inspect
import re

import pytest
from helpers import MESSY, cli, gaussian_chain, seeds, write_chain

import mevid

FUNCTIONS = [name for name in mevid.__all__ if inspect.isfunction(getattr(mevid, name))]


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_argument_is_documented(name):
    function = getattr(mevid, name)
    documented = re.findall(r"^    (\w+): ", inspect.getdoc(function), re.MULTILINE)
    assert documented == list(inspect.signature(function).parameters)


def test_both_warn_of_a_cut_line_and_python_points_at_the_callers_line():
    path = MESSY / "chain_still_running.txt"
    with pytest.warns(mevid.MevidWarning, match="line 202 is unfinished") as caught:
        mevid.ingest(path)
    assert caught[0].filename == __file__
    assert str(caught[0].message) in cli("ingest", path).stderr


def test_messages_spell_an_argument_as_its_caller_does(archive, poly3):
    unnamed = write_chain("chain.txt", {"a": gaussian_chain()["x1"], "b": gaussian_chain()["x2"]})
    cases = [
        (lambda: mevid.compute(poly3, 0), "ndata", ["compute", archive, "-n", 0], "-n"),
        (
            lambda: mevid.compute(poly3, burn_in=1),
            "burn_in",
            ["compute", archive, "--burn-in", 1],
            "--burn-in",
        ),
        (
            lambda: mevid.ingest(unnamed),
            "likelihood_column",
            ["ingest", unnamed, "--force"],
            "--likelihood-column",
        ),
        (
            lambda: mevid.ingest(seeds("poly3"), {"kind": 1}),
            "attrs",
            ["ingest", unnamed, "--attr", "kind=1"],
            "--attr",
        ),
        (
            lambda: mevid.plot(poly3, focus_factor=2),
            "focus_factor",
            ["plot", archive, "--focus-factor", 2],
            "--focus-factor",
        ),
        (
            lambda: mevid.compare(poly3, poly3, prior=[1]),
            "prior",
            ["compare", f"a={archive}", f"b={archive}", "--prior", 1],
            "--prior",
        ),
    ]
    for call, name, arguments, flag in cases:
        with pytest.raises(mevid.MevidError, match=name) as error:
            call()
        assert not re.search(r"(^| )--?[a-zV]", str(error.value))
        assert flag in cli(*arguments, status=1).stderr
