"""The choice among the readers, and what a source that none takes is told."""

import pytest
from helpers import EXAMPLES, cli, seeds

import mevid


def test_files_of_the_wrong_sort_are_named(archive):
    cli("evidence", "-n", 40, seeds("poly3")[0])
    cli("export", archive, "-o", "table.csv")
    sorts = {
        EXAMPLES / "bowl/output/0/result.txt": "result.txt or trial.txt",
        EXAMPLES / "bowl/input.toml": "input.toml",
        "model_evidence.txt": "text output of mevid",
        "table.csv": "mevid exported",
        archive: "mevid archive",
        "model_evidence.png": "picture",
    }
    for path, sort in sorts.items():
        with pytest.raises(mevid.MevidError, match=f"this is .*{sort}"):
            mevid.ingest(path)
