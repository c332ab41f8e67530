#!/bin/sh
# The main job runs outside the checkout, from a built wheel and from a git URL.
set -eu
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"${PYTHON:-python3}" -m venv venv
PATH="$scratch/venv/bin:$PATH"
cp -r "$checkout/examples" .

main_job() {
    mevid ingest examples/poly3/seed*/fx.txt --force
    mevid compute runs.nc -n 40
    mevid export runs.nc
    mevid plot runs.nc
    mevid verify runs.nc --sources
    mevid evidence -n 12 examples/bowl
    python -c 'import mevid, pathlib; mevid.load("runs.nc"); pathlib.Path(mevid.__file__).with_name("py.typed").stat()'
}

pip wheel -q --no-deps "$checkout"
pip install -q mevid-*.whl
main_job
pip uninstall -q -y mevid
pip install -q "git+file://$checkout"
main_job
