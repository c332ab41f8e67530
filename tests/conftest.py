import signal

import matplotlib
import numpy as np
import pytest
from helpers import EXAMPLES, gaussian_chain, seeds, write_chain
from hypothesis import HealthCheck, settings
from sampler_files import SAMPLERS

import mevid
from benchmarks import nested_problems, smc_problem

matplotlib.use("Agg")
# A background job ignores Ctrl-C, and the commands that the tests interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def poly3():
    return mevid.compute(mevid.ingest(seeds("poly3"), attrs={"sample": "Si(111)"}), 40)


@pytest.fixture(scope="session")
def every_kind(poly3, tmp_path_factory):
    """A computed Dataset from each sort of source."""
    folder = tmp_path_factory.mktemp("sources")
    for seed in (1, 2):
        smc_problem.run(seed, 100).save_to_file(folder / f"smc{seed}.h5")
        write_chain(folder / f"chain{seed}.txt", gaussian_chain(seed, 300 * seed))
    nested = None
    for seed in (1, 2):
        run = nested_problems.exact_run(nested_problems.RADIAL["gaussian2"], seed, 30 * seed)
        nested = mevid.from_nested(*run, samples=np.cos(run[0] * 1e3), append_to=nested)
    return {
        "nested": mevid.compute(nested),
        "fx": poly3,
        "folder": mevid.compute(mevid.ingest(EXAMPLES / "bowl"), 12),
        "smc": mevid.compute(mevid.ingest(sorted(folder.glob("*.h5")))),
        "chain": mevid.compute(mevid.ingest(sorted(folder.glob("*.txt"))), parameters="x1,x2"),
        "powers": mevid.compute(mevid.ingest([SAMPLERS / "beast1/plain.log", SAMPLERS / "beast2"])),
        "sums": mevid.compute(mevid.ingest(SAMPLERS / "mrbayes/two_runs.ss")),
    }


@pytest.fixture(params=["fx", "folder", "smc", "chain", "powers", "sums", "nested"])
def any_kind(request, every_kind):
    return every_kind[request.param]


@pytest.fixture
def archive(poly3, tmp_path):
    mevid.save(poly3, tmp_path / "runs.nc")
    return tmp_path / "runs.nc"
