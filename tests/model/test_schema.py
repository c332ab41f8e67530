"""Real archives and JSON follow the published schemas."""

import json
import shutil
import subprocess

import jsonschema
import pytest
import xarray as xr
from helpers import ROOT, cli, cli_json, seeds

import mevid
from schemas import generate


def validate(instance, name):
    jsonschema.validate(instance, json.loads((ROOT / f"schemas/{name}.schema.json").read_text()))


def test_generated_files_are_current():
    stale = [
        name for name, text in generate.generated().items() if (ROOT / name).read_text() != text
    ]
    assert not stale, "run `make schemas`"


def test_real_archives_and_json_follow_the_schemas(any_kind):
    mevid.save(any_kind, "runs.nc")
    described = json.loads(json.dumps(xr.load_dataset("runs.nc").to_dict(data=False)))
    validate(described, "dataset")
    del described["data_vars"]["source_sha256"]
    with pytest.raises(jsonschema.ValidationError):
        validate(described, "dataset")
    shown = cli_json("show", "runs.nc")
    validate(shown, "show")
    assert shown == mevid.summarize(any_kind)
    assert shown["log_evidence"] == any_kind.pooled_log_evidence
    validate(cli_json("compare", "a=runs.nc", "b=runs.nc"), "compare")


def test_show_before_compute():
    cli("ingest", *seeds("poly3"))
    validate(shown := cli_json("show", "runs.nc"), "show")
    assert shown["log_evidence"] is None
    assert "mevid compute" in cli("show", "runs.nc").stdout
    assert "mevid compute" in cli("export", "runs.nc", status=1).stderr


@pytest.mark.skipif(not shutil.which("ncgen"), reason="needs netCDF's command-line tools")
def test_the_cdl_example_describes_a_real_archive(poly3):
    subprocess.run(
        ["ncgen", "-k", "nc4", "-o", "example.nc", ROOT / "schemas/example.cdl"], check=True
    )
    example = xr.load_dataset("example.nc")
    assert {n: v.dims for n, v in example.variables.items()} == {
        n: v.dims for n, v in poly3.variables.items()
    }
