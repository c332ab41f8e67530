"""Whatever xarray did to a Dataset, mevid gives what a fresh computation would, or says why not."""

import warnings
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from helpers import DATA, MESSY, gaussian_chain, seeds
from hypothesis import event, given, settings
from hypothesis import strategies as st

import mevid
from mevid.model.schema import DERIVED, VARIABLES

RESULTS = [name for name, variable in VARIABLES.items() if variable.stage in DERIVED]
FIXED_LAG = "fixed-lag-lee-whiteley"


def without_results(dataset):
    return dataset.drop_vars(RESULTS, errors="ignore")


def concat(*parts):
    options = {"data_vars": "all", "coords": "different", "compat": "equals", "join": "outer"}
    return xr.concat(parts, "run", **options)


def rows_of(dataset):
    return "draw" if "draw" in dataset.dims else "tstep"


def shifted(dataset, *names):
    present = [name for name in names if name in dataset]
    return dataset.assign({name: dataset[name] * 1.5 - 3 for name in present})


def row_numbers(dataset):
    return xr.DataArray(np.arange(dataset.sizes[rows_of(dataset)]), dims=rows_of(dataset))


EDITS = {
    "double ndata": lambda ds: ds.assign(ndata=2 * ds.ndata),
    "change the weights": lambda ds: ds.assign(weight=ds.weight**2),
    "one dataset": lambda ds: ds.isel(dataset=[-1]),
    "one dataset, as a scalar": lambda ds: ds.isel(dataset=0),
    "change an input": lambda ds: shifted(ds, "log_prior", "log_z"),
    "change a result": lambda ds: shifted(ds, "log_evidence_refined", "pooled_log_evidence"),
    "stretch beta": lambda ds: ds.assign_coords(beta=2 * ds.beta),
    "drop a result": lambda ds: ds.drop_vars("refined_bias"),
    "drop the logs": lambda ds: ds.drop_vars("recycled_log_z"),
    "drop a part of the logs": lambda ds: ds.drop_vars("recycled_noise"),
    "first run": lambda ds: ds.isel(run=0),
    "reverse the runs": lambda ds: ds.isel(run=slice(None, None, -1)),
    "repeat a run": lambda ds: ds.isel(run=[0, 0, -1]),
    "relabel": lambda ds: ds.assign_coords(run=[f"new {run}" for run in ds.run.values]),
    "mask a run": lambda ds: ds.where(ds.run != ds.run[0]),
    "mask and drop a run": lambda ds: ds.where(ds.run != ds.run[0], drop=True),
    "mask the last rows": lambda ds: ds.where(row_numbers(ds) < 0.9 * ds.sizes[rows_of(ds)]),
    "mask an inner row": lambda ds: ds.where(row_numbers(ds) != 2),
    "cut the last rows": lambda ds: ds.isel({rows_of(ds): slice(-2)}),
    "thin": lambda ds: ds.isel({rows_of(ds): slice(None, None, 2)}),
    "some lags": lambda ds: ds.sel(lag=[1, 3]),
    "one parameter": lambda ds: ds.isel(parameter=[0]),
    "transpose": lambda ds: ds.transpose(),
    "join selections": lambda ds: concat(ds.isel(run=[-1]), ds.isel(run=[0])),
    "join with raw runs": lambda ds: concat(ds.isel(run=[0]), without_results(ds.isel(run=[-1]))),
    "join to raw runs": lambda ds: concat(without_results(ds.isel(run=[0])), ds.isel(run=[-1])),
}


def outcome(function, dataset):
    try:
        return function(dataset)
    except mevid.MevidError:
        return "refused"


def summary(dataset):
    return {key: value for key, value in mevid.summarize(dataset).items() if key != "history"}


def saved(dataset):
    mevid.save(dataset, "saved.nc", force=True)
    assert mevid.verify("saved.nc") == []
    stored = xr.load_dataset("saved.nc")
    return {name: stored[name].values.tolist() for name in RESULTS if name in stored}


def exported(name):
    def export(dataset):
        mevid.export(dataset, name)
        return Path(name).read_text()

    return export


def compared(dataset):
    return mevid.compare(dataset, dataset)["models"]


@settings(max_examples=120)
@given(
    st.sampled_from(["fx", "two datasets", "folder", "smc", "chain"]),
    st.lists(st.sampled_from(list(EDITS)), min_size=1, max_size=3),
    st.sampled_from([summary, saved, compared, exported("text.txt"), exported("table.csv")]),
)
def test_every_function_gives_what_a_fresh_computation_would(every_kind, name, edits, function):
    dataset = every_kind.get(name) or mevid.compute(every_kind["fx"], [10, 30], [1, 2], 64)
    with warnings.catch_warnings(action="ignore"):
        for edit in edits:
            try:
                dataset = EDITS[edit](dataset)
            except ValueError, AttributeError, KeyError, IndexError, TypeError:
                event("xarray cannot make this edit of this Dataset")
        fresh = outcome(lambda ds: function(mevid.compute(without_results(ds))), dataset)
        np.testing.assert_equal(outcome(function, dataset), fresh)


def evidence_of(dataset):
    mevid.save(dataset, "saved.nc", force=True)
    value = mevid.summarize(dataset)["log_evidence"]
    assert xr.load_dataset("saved.nc").pooled_log_evidence == value
    return value


def from_sources(paths, *options):
    return mevid.compute(mevid.ingest(paths), *options).pooled_log_evidence.item()


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        ("mask a run", [1, 2, 3]),
        ("mask and drop a run", [1, 2, 3]),
        ("repeat a run", [0, 3]),
        ("join selections", [3, 0]),
        ("join with raw runs", [0, 3]),
        ("join to raw runs", [0, 3]),
    ],
)
def test_other_runs_give_what_ingesting_just_those_gives(poly3, edit, kept):
    expected = from_sources([seeds("poly3")[index] for index in kept], 40)
    assert evidence_of(EDITS[edit](poly3)) == expected


def test_joined_runs_that_share_a_label_are_numbered_in_the_archive():
    paths = seeds("poly3")[:2]
    parts = [mevid.ingest(path).assign_coords(run=["seed"]) for path in paths]
    assert evidence_of(mevid.compute(concat(*parts), 40)) == from_sources(paths, 40)
    assert mevid.load("saved.nc").run.values.tolist() == ["seed", "seed-2"]
    assert mevid.verify("saved.nc") == []


def test_computed_and_uncomputed_runs_of_different_sources_join():
    paths = [DATA / "odatse/pamc_mpi4", MESSY / "clean.txt"]
    computed, raw = mevid.compute(mevid.ingest(paths[0]), 12), mevid.ingest(paths[1])
    assert evidence_of(concat(computed, raw)) == from_sources(paths, 12)


def test_edited_options_give_what_passing_them_gives(poly3):
    assert evidence_of(EDITS["double ndata"](poly3)) == from_sources(seeds("poly3"), 80)
    two = mevid.compute(poly3, [10, 30], [1, 2])
    for edited in (two.isel(dataset=[1]), two.isel(dataset=1), two.where(two.ndata > 10)):
        assert evidence_of(edited) == from_sources(seeds("poly3"), 30)


def test_a_prior_that_is_lowered_in_place_lowers_the_evidence():
    columns = gaussian_chain()
    chain = mevid.from_chain(columns.pop("log.likelihood"), columns.pop("log.prior"), columns)
    chain = mevid.compute(chain, parameters="x1,x2")
    chain["log_prior"] -= 3
    assert evidence_of(chain) == pytest.approx(-8, abs=0.01)


def test_what_has_no_fresh_computation_is_refused_with_its_cause(poly3, every_kind):
    other_ndata = mevid.compute(poly3.isel(run=[1]), 41)
    refusals = {
        "ndata differs along run": concat(poly3.isel(run=[0]), other_ndata),
        "inner rows of seed1": EDITS["mask an inner row"](poly3),
        "whole numbers": poly3.assign(ndata=poly3.ndata + 0.5),
        "lack the variable recycled_noise": every_kind["folder"].drop_vars("recycled_noise"),
        "one kind": concat(poly3, every_kind["chain"]),
    }
    for words, dataset in refusals.items():
        with pytest.raises(mevid.MevidError, match=words):
            mevid.summarize(dataset)


def test_a_lag_never_gives_the_variance_of_another(every_kind):
    smc = every_kind["smc"].isel(run=0)
    first_lags = smc.isel(lag=slice(2))
    assert mevid.log_evidence_variance(first_lags, FIXED_LAG, 1) == smc.variance_fixed_lag[1]
    for cut, lag in [(smc.sel(lag=[1, 3]), 1), (first_lags, 2), (smc.isel(tstep=slice(2)), 1)]:
        with pytest.raises(mevid.MevidError, match="only along run"):
            mevid.log_evidence_variance(cut, FIXED_LAG, lag)


def test_a_users_variable_follows_the_runs_that_masking_leaves(poly3):
    labelled = poly3.assign(kelvin=("run", [4.0, 77.0, 300.0, 500.0]), y=("point", [1.0, 2.0]))
    mevid.save(labelled.where(labelled.run != "seed2"), "saved.nc")
    assert mevid.load("saved.nc").kelvin.values.tolist() == [4, 300, 500]


def test_the_runs_without_logs_can_be_selected_from_among_folders():
    mixed = mevid.compute(mevid.ingest([DATA / "odatse/pamc_mpi4", MESSY / "clean.txt"]), 12)
    assert evidence_of(mixed.isel(run=[1])) == from_sources(MESSY / "clean.txt", 12)
