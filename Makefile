# Each target makes the environment that it needs, with nothing but Python.
# The tests need h5py, which has no wheel for a Python newer than the one in .python-version.
PYTHON ?= $(shell command -v python$(shell cat .python-version) || echo python3)
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: example test lint test-oldest test-install test-mpi schemas benchmark accuracy

example: $(VENV)/installed
	mkdir -p build
	$(BIN)/mevid ingest examples/poly3/seed*/fx.txt -o build/runs.nc --force --attr sample=demo
	$(BIN)/mevid compute build/runs.nc -n 40
	$(BIN)/mevid show build/runs.nc
	$(BIN)/mevid export build/runs.nc -o build/model_evidence.txt
	$(BIN)/mevid plot build/runs.nc -o build/evidence.pdf --auto-focus

test: $(VENV)/installed-test
	$(BIN)/pytest -q -n auto

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

test-oldest:
	mkdir -p build
	sed -n '/^dependencies/,/^]/s/ *"\(.*\)>=\(.*\)",/\1==\2/p' pyproject.toml > build/oldest.txt
	$(MAKE) test VENV=.venv-oldest PINS="-c build/oldest.txt"

test-install:
	PYTHON=$(PYTHON) sh tests/install.sh

# This needs mpiexec. mpi4py stays out of the environment, where every ODAT-SE run would start MPI.
test-mpi: $(VENV)/installed-test
	$(BIN)/pip install -q --upgrade --target build/mpi4py 'mpi4py>=4.1.0'
	mpiexec --version
	PYTHONPATH=$(CURDIR)/build/mpi4py $(BIN)/pytest -q tests/workflows/test_integrate.py -k mpiexec

schemas: $(VENV)/installed
	$(BIN)/python schemas/generate.py

benchmark: $(VENV)/installed-test
	$(BIN)/python -m benchmarks.speed

accuracy: $(VENV)/installed-test
	$(BIN)/pip install -q -e '.[accuracy]'
	$(BIN)/python -m benchmarks.accuracy

$(BIN)/pip:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/installed-test: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install -q $(PINS) -e '.[test,lint]'
	touch $@
