"""The ways in which ODAT-SE can be set up, and the check of a folder against its exact answer."""

import mevid
from benchmarks.odatse_problems import BOWL

BY_T = {"bmin": None, "bmax": None, "Tmin": 0.1, "Tmax": 2.0, "Tlogspace": True}
EXCHANGE = {"nreplica_per_proc": 8, "numsteps": 400, "numsteps_exchange": 10, "Tlogspace": True}
BY_BETA = EXCHANGE | {"bmin": 0.5, "bmax": 10.0}
LAYOUTS = {
    "plain": {},
    "temperature": {"table": BY_T},
    "combined": {"table": {"export_combined_files": True}},
    "interval": {"table": {"resampling_interval": 3}},
    "never_resampled": {"table": {"resampling_interval": 0}},
    "varied": {"table": {"fix_num_replicas": False}},
    "from_beta0": {"table": {"bmin": 0.5, "anneal_from_beta0": True}},
    "periodic": {"param": {"pbc_list": [True, False], "step_list": [1.5, 1.5]}},
    "step_per_axis": {"param": {"step_list": [0.2, 0.9]}},
    "constrained": {"limitation": {"co_a": [[1, -1]], "co_b": [[0]]}},
    "exchange": {"algorithm": "exchange", "table": EXCHANGE | BY_T},
    "exchange_swapped": {"algorithm": "exchange", "table": BY_BETA},
    "exchange_no_fx": {"algorithm": "exchange", "table": BY_BETA | {"export_combined_files": True}},
}


def computed(path, ndata=12, **options):
    return mevid.compute(mevid.ingest(path), ndata, **options)


def assert_near_exact(result, problem=BOWL, largest_error=0.03):
    coldest = result.isel(run=0, tstep=-1)
    miss = coldest.log_evidence_refined - problem.log_evidence(coldest.beta.values)[0]
    assert abs(miss) < 4 * coldest.log_evidence_refined_error < 4 * largest_error
