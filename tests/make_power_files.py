"""Run BEAST 1 and MrBayes, and write their power posteriors to tests/data/samplers.

Usage: python tests/make_power_files.py [beast1] [mrbayes]
Each needs its program, which Debian has as beast-mcmc and mrbayes. The committed files are from
BEAST 1.10.4 and MrBayes 3.2.7a. What each program printed goes to printed.json beside its files.

The folder beast2 is from BEAST 2.7.3 with the package MODEL_SELECTION, which Debian lacks, so this
script does not make it. Each beast.xml there is cut down to its <run>.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).resolve().parent / "data" / "samplers"
# Each is Gaussian about an unknown mean with a standard deviation of 1. The mean's prior has 3.
OBSERVATIONS = [1.2, 0.4, 2.1, 1.7, 0.9, 1.4, 2.6, 0.3]

BEAST = """<beast>
<distributionLikelihood id="likelihood">
  <distribution><normalDistributionModel>
    <mean><parameter id="mu" value="1"/></mean><stdev><parameter value="1"/></stdev>
  </normalDistributionModel></distribution>
  <data><parameter value="{data}"/></data>
</distributionLikelihood>
<normalPrior id="prior" mean="0" stdev="3"><parameter idref="mu"/></normalPrior>
<normalPrior id="working" mean="1" stdev="0.6"><parameter idref="mu"/></normalPrior>
<operators id="operators">
  <randomWalkOperator windowSize="2" weight="1"><parameter idref="mu"/></randomWalkOperator>
</operators>
<mcmc id="mcmc" chainLength="1000">
  <joint id="joint">
    <prior><normalPrior idref="prior"/></prior>
    <likelihood><distributionLikelihood idref="likelihood"/></likelihood>
  </joint>
  <operators idref="operators"/>
  <log logEvery="1000"><joint idref="joint"/></log>
</mcmc>
<marginalLikelihoodEstimator chainLength="1500" pathSteps="8" pathScheme="betaquantile" alpha="0.3">
  <samplers><mcmc idref="mcmc"/></samplers>
  <pathLikelihood id="{id}">
    <source><joint idref="joint"/></source>
    <destination><prior><normalPrior idref="{destination}"/></prior></destination>
  </pathLikelihood>
  <log logEvery="10" fileName="{name}.log"><pathLikelihood idref="{id}"/></log>
</marginalLikelihoodEstimator>
<pathSamplingAnalysis fileName="{name}.log">
  <likelihoodColumn name="{id}.delta"/><thetaColumn name="{id}.theta"/>
</pathSamplingAnalysis>
{analysis}
</beast>"""
STEPPING_STONES = """<steppingStoneSamplingAnalysis fileName="{name}.log">
  <likelihoodColumn name="{id}.delta"/><thetaColumn name="{id}.theta"/>
</steppingStoneSamplingAnalysis>"""
GENERALISED = """<generalizedSteppingStoneSamplingAnalysis fileName="{name}.log">
  <sourceColumn name="{id}.source"/><destinationColumn name="{id}.destination"/>
  <thetaColumn name="{id}.theta"/>
</generalizedSteppingStoneSamplingAnalysis>"""

MRBAYES = """#NEXUS
begin data; dimensions ntax=4 nchar=60; format datatype=dna; matrix
{alignment}
; end;
begin mrbayes;
set autoclose=yes nowarn=yes seed=1 swapseed=1;
ss nchains=1 diagnfreq=10000 printfreq=100000 {options};
end;"""


def run(command, scratch):
    return subprocess.run(command, cwd=scratch, capture_output=True, text=True, check=True).stdout


def beast1(scratch, folder):
    printed = {}
    for name, identifier, destination, analysis in (
        ("plain", "pathLikelihood", "prior", STEPPING_STONES),
        ("generalised", "path", "working", GENERALISED),
    ):
        names = {"name": name, "id": identifier}
        data, analysis = " ".join(map(str, OBSERVATIONS)), analysis.format(**names)
        settings = BEAST.format(data=data, destination=destination, analysis=analysis, **names)
        Path(scratch, f"{name}.xml").write_text(settings)
        output = run(["beast-mcmc", "-java", "-seed", "1", f"{name}.xml"], scratch)
        path, stones = re.findall(r"^log .* \(using .* = (\S+)", output, re.MULTILINE)
        printed[f"{name}.log"] = {"path_sampling": float(path), "stepping_stones": float(stones)}
        shutil.copy(Path(scratch, f"{name}.log"), folder)
    return printed


def mrbayes(scratch, folder):
    rng, printed = np.random.default_rng(1), {}
    sites = np.where(rng.random((4, 60)) < 0.15, rng.integers(4, size=(4, 60)), np.arange(60) % 4)
    rows = (f"t{taxon} " + "".join("ACGT"[base] for base in row) for taxon, row in enumerate(sites))
    alignment = "\n".join(rows)
    for name, options in {
        "two_runs": "nruns=2 nsteps=10 ngen=110000 samplefreq=200",
        "from_prior": "nruns=1 nsteps=100 ngen=101000 samplefreq=50 fromprior=yes",
    }.items():
        Path(scratch, name).write_text(MRBAYES.format(alignment=alignment, options=options))
        output = run(["mb", name], scratch).partition("Marginal likelihood (ln)")[2]
        values = re.findall(r"^ +(\d|Mean:) +(-\d+\.\d\d) *$", output, re.MULTILINE)
        printed[f"{name}.ss"] = {which.strip(":").lower(): float(value) for which, value in values}
        shutil.copy(Path(scratch, f"{name}.ss"), folder)
    for path in Path(scratch).glob("two_runs.run?.p"):
        shutil.copy(path, folder)
    return printed


if __name__ == "__main__":
    for program in sys.argv[1:]:
        (folder := FOLDER / program).mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory() as scratch:
            printed = {"beast1": beast1, "mrbayes": mrbayes}[program](scratch, folder)
        (folder / "printed.json").write_text(json.dumps(printed, indent=1) + "\n")
