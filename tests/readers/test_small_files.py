"""Files that are read together give what they give apart."""

from pathlib import Path

import numpy as np
import pytest
from helpers import MESSY

import mevid

CLEAN = np.loadtxt(MESSY / "clean.txt")


def test_files_read_together_equal_files_read_alone_and_all_bad_ones_are_listed():
    lines = (MESSY / "clean.txt").read_text().splitlines(keepends=True)
    paths = [Path(f"run{index}.txt") for index in range(1000)]
    for index, path in enumerate(paths):
        own = [line.replace(" 40 -", f" 40 -{index + 1}") for line in lines[: 17 - index % 3]]
        path.write_text("".join(own) + "\n" * (index == 500))
    runs = mevid.ingest(paths)
    for index in (0, 1, 499, 500, 501, 998):
        np.testing.assert_array_equal(
            runs.log_z[index].dropna("tstep"), np.loadtxt(paths[index])[:, 4]
        )
    paths[3].write_text("")
    paths[400].write_text("".join(lines).replace("0.475", "0.47S"))
    paths[999].unlink()
    with pytest.raises(
        mevid.MevidError, match=r"3 of 1000.*\n.*run3\..*\n.*run400.*line 9.*\n.*run999"
    ):
        mevid.ingest(paths)


def test_a_file_with_shifted_columns_is_refused_among_many_too():
    paths = [f"{index}.txt" for index in range(60)]
    for index, path in enumerate(paths):
        np.savetxt(
            path, CLEAN[:, [0, 1, 2, 4, 5] if index == 30 else slice(5)] * [1, 1, 1, 1, 1 + index]
        )
    with pytest.raises(mevid.MevidError, match=r"^30\.txt: log Z seems to be in column 4"):
        mevid.ingest(paths, jobs=1)
