"""The CSV table."""

import numpy as np
import pandas as pd

import mevid


def test_csv_has_every_variable(any_kind):
    mevid.export(any_kind, "table.csv")
    table = pd.read_csv("table.csv", float_precision="round_trip")
    assert {name.partition("[")[0] for name in table} >= set(any_kind.data_vars)
    name = "log_likelihood" if any_kind.kind == "posterior" else "log_z"
    expected = any_kind[name].to_series().dropna()
    assert table.run.tolist() == expected.index.get_level_values("run").tolist()
    np.testing.assert_array_equal(table[name], expected)
