"""The steps that all kinds share: options, and leaving repeated runs out."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import EXAMPLES, gaussian_chain, write_chain

import mevid


@pytest.mark.parametrize("parameters", [None, "x1,x2"])
def test_a_repeated_chain_counts_once_in_the_harmonic_mean(parameters):
    chains = [gaussian_chain(1), gaussian_chain(2, offset=-1)]
    paths = [write_chain(f"{name}.txt", chain) for name, chain in zip("ab", chains, strict=True)]
    paths.append(write_chain("copy.txt", chains[1], ","))
    runs = mevid.compute(mevid.ingest(paths), burn_in=0, parameters=parameters)
    summary = mevid.summarize(runs)
    inverse = np.mean([np.exp(-chain["log.likelihood"]) for chain in chains])
    assert summary["log_evidence_harmonic"] == pytest.approx(-np.log(inverse))
    assert summary["log_evidence"] == mevid.summarize(runs.sel(run=["a", "b"]))["log_evidence"]
    assert any(line.startswith("copy: This run repeats") for line in summary["warnings"])


def test_a_repeated_folder_does_not_shrink_any_estimators_error():
    shutil.copytree(EXAMPLES / "bowl", "copy")
    with Path("copy/output/fx.txt").open("a") as file:
        file.write("# a copy\n")
    once, twice = (
        mevid.summarize(mevid.compute(mevid.ingest(paths), 12))
        for paths in (["copy"], ["copy", EXAMPLES / "bowl"])
    )
    assert twice["runs"] == 2
    assert (twice["error"], twice["estimates"]) == (once["error"], once["estimates"])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("ndata", [[10, 30], "10,30", None])
def test_the_same_ndata_keeps_the_weights_and_the_volume(poly3, ndata):
    first = mevid.compute(poly3, [10, 30], [1, 2], 64)
    again = mevid.compute(first, ndata)
    assert again.volume == 64
    np.testing.assert_array_equal(again.weight, [1 / 3, 2 / 3])
    np.testing.assert_array_equal(again.log_evidence, first.log_evidence)


def test_another_ndata_resets_them_and_says_so(poly3):
    first = mevid.compute(poly3, [10, 30], [1, 2], 64)
    with pytest.warns(mevid.MevidWarning, match="back at its default") as caught:
        again = mevid.compute(first, [20, 20])
    assert [str(one.message).split()[4] for one in caught] == ["weight", "volume"]
    assert (again.volume, *again.weight.values) == (1, 0.5, 0.5)
