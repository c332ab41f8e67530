"""Archives of earlier formats open whole, and those of later ones are refused."""

import json

import netCDF4
import pytest
from helpers import DATA, cli

import mevid


@pytest.mark.parametrize(
    "path", sorted((DATA / "format1").glob("*.nc")), ids=lambda path: path.stem
)
def test_archives_of_format_1_open_whole(path):
    """Never regenerate these files: every release must open them."""
    recorded = json.loads(path.with_suffix(".json").read_text())
    runs = mevid.load(path)
    assert sorted(runs.variables) == recorded["variables"]
    assert runs.pooled_log_evidence == recorded["pooled_log_evidence"]
    assert mevid.verify(path) == []
    assert abs(mevid.summarize(runs)["log_evidence"] - recorded["exact"]) < 4 * runs.pooled_error


def test_a_newer_format_is_refused_by_name(archive):
    with netCDF4.Dataset(archive, "a") as file:
        file.mevid_format = 2
    assert "format 2" in cli("show", archive, status=1).stderr
