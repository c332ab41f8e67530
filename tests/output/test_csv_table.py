"""The CSV table."""

import numpy as np
import pandas as pd
import xarray as xr
from helpers import cli, seeds

import mevid


def test_csv_has_every_variable_but_the_weighted_sample(any_kind):
    mevid.export(any_kind, "table.csv")
    table = pd.read_csv("table.csv", float_precision="round_trip")
    in_table = any_kind.drop_dims(["weighted_point", "stone_draw"], errors="ignore")
    assert {name.partition("[")[0] for name in table} >= set(in_table.data_vars)
    name = next(name for name in ("log_likelihood", "log_z", "power") if name in any_kind)
    expected = any_kind[name].to_series().dropna()
    assert table.run.tolist() == expected.index.get_level_values("run").tolist()
    np.testing.assert_array_equal(table[name], expected)


def cells(path):
    """The text of each run's first row."""
    table = pd.read_csv(path, dtype=str, keep_default_na=False)
    return table[table.tstep == "0"].to_dict("list")


def test_users_variables_are_written_as_the_user_had_them(poly3):
    days = ["2027-01-01", "2027-01-02", "NaT", "1969-12-31"]
    moments = ["2027-01-01T09:30:00.000", "2027-01-01T09:30:00.250"] * 2
    noleap = xr.date_range("2028-02-28", periods=4, calendar="noleap", use_cftime=True)
    cases = {
        "day": ([np.array(days, "M8[ns]")], ["2027-01-01", "2027-01-02", "", "1969-12-31"]),
        "moment": ([np.array(moments, "M8[ns]")], moments),
        "model_day": (
            [noleap.values],
            [f"2028-{day}T00:00:00" for day in ("02-28", "03-01", "03-02", "03-03")],
        ),
        "took": (
            [np.array([90, -30, "NaT", 0], "m8[m]").astype("m8[ns]")],
            ["90 minutes", "-30 minutes", "", "0 minutes"],
        ),
        "masked": (
            [[1, -9, 2**60 + 1, 4], {"_FillValue": -9}],
            ["1", "nan", str(2**60 + 1), "4"],
        ),
        "packed": (
            [np.int16([0, 1, 2, -1]), {"scale_factor": 0.5, "add_offset": 10.0, "_FillValue": -1}],
            ["10", "10.5", "11", "nan"],
        ),
        "swapped": ([np.arange(4, dtype=">f8")], ["0", "1", "2", "3"]),
        "checked": ([[True, False, True, True]], ["1", "0", "1", "1"]),
        "hours": ([[1.5, 2, 3, 4], {"units": "hours"}], ["1.5", "2", "3", "4"]),
        "age": ([[1, 2, 3, 4], {"units": "days since start"}], ["1", "2", "3", "4"]),
        "note": (
            [np.array(["007", "2027-01-01", None, "=1"], object), {"units": "days since 2000-1-1"}],
            ["007", "2027-01-01", "", "'=1"],
        ),
        "code": ([[b"ab"] * 4], ["ab"] * 4),
    }
    own = poly3.assign({name: ("run", *given) for name, (given, _) in cases.items()})
    own["noted"] = np.datetime64("2027-01-01T12:00", "ns")
    expected = {name: text for name, (_, text) in cases.items()}
    expected["noted"] = ["2027-01-01T12:00:00"] * 4
    mevid.export(own, "python.csv")
    mevid.save(own, "runs.nc")
    cli("export", "runs.nc", "-o", "command.csv")
    for path in ("python.csv", "command.csv"):
        written = cells(path)
        assert {name: written[name] for name in expected} == expected

    cli("ingest", seeds("poly4")[0], "--append")
    cli("export", "runs.nc", "-o", "appended.csv")
    appended = cells("appended.csv")
    for name in ("day", "took", "note"):
        assert appended[name] == [*expected[name], ""]
    for name in ("masked", "packed", "checked", "age"):
        assert appended[name] == [*expected[name], "nan"]


def test_columns_that_all_runs_share_are_told_from_those_that_one_does_not(poly3):
    same = np.tile(np.arange(poly3.sizes["tstep"]) / 7, (4, 1))
    nearly = same.copy()
    nearly[3, -1] = 0.25
    dims = ("run", "tstep")
    mevid.export(poly3.assign(same=(dims, same), nearly=(dims, nearly)), "table.csv")
    table = pd.read_csv("table.csv", float_precision="round_trip")
    np.testing.assert_array_equal(table.same, same.ravel())
    np.testing.assert_array_equal(table.nearly, nearly.ravel())
