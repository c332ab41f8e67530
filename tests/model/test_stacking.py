"""Joining runs of different lengths."""

import tracemalloc

import numpy as np
import pytest
from helpers import gaussian_chain, write_chain

import mevid
from benchmarks import inputs
from mevid.model.stacking import stack
from mevid.readers.chains.chain import Chain, chain_run


def chain(path, draws, has_prior=False):
    values = np.arange(draws, dtype=float)
    rows = Chain(np.ones((draws, 2)), values, -values if has_prior else None)
    return chain_run(rows, ["a", "b"], source_format="table", source_path=path)


def test_short_runs_and_missing_variables_are_padded():
    runs = stack([chain("a", 2), chain("b", 3, has_prior=True)])
    np.testing.assert_array_equal(runs["log_likelihood"], [[0, 1, np.nan], [0, 1, 2]])
    np.testing.assert_array_equal(runs["log_prior"], [[np.nan] * 3, [0, -1, -2]])
    assert runs["parameter"].tolist() == ["a", "b"]


def test_runs_that_would_be_nearly_all_padding_are_refused_before_any_is_made():
    parts = [chain("long.txt", 300_000), *(chain(f"short{n}.txt", 100) for n in range(50))]
    tracemalloc.start()
    with pytest.raises(mevid.MevidError, match=r"long\.txt has 300,000.*50 .*100: short0\.txt, "):
        stack(parts)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 5e6


def test_padding_within_a_part_counts_too():
    part = stack([chain("long.txt", 30_000), *[chain("short.txt", 10)] * 29])
    with pytest.raises(mevid.MevidError, match="differ too much in length"):
        stack([part, part])


@pytest.mark.parametrize(("longest", "others"), [(300_000, 8), (1000, 50)])
def test_padding_within_either_limit_is_accepted(longest, others):
    runs = stack([chain("long.txt", longest), *[chain("short.txt", 10)] * others])
    assert runs.row_counts().tolist() == [longest] + [10] * others


def test_the_sample_of_one_folder_does_not_count_as_padding_of_short_ladders():
    folder = inputs.run_folder("folder", 0.5, ranks=1, temperatures=41, steps=5)
    runs = mevid.ingest([folder, *inputs.fx_files("runs", 800, rows=3)], jobs=1)
    assert runs.beta.count("tstep").values.tolist() == [41] + [3] * 800


def test_replicates_within_one_file_are_refused_alike():
    numbers = np.append(np.zeros(20_000), np.repeat(np.arange(1, 101), 10))
    write_chain("walkers.txt", gaussian_chain(draws=len(numbers)) | {"chain": numbers})
    with pytest.raises(mevid.MevidError, match=r"walkers\.txt: .*run 1 has 20,000 .*: run 2, "):
        mevid.ingest("walkers.txt")
