"""Users' text stays text in the terminal, in plots and in spreadsheets."""

import pandas as pd
from helpers import cli, gaussian_chain, write_chain

import mevid


def test_users_text_stays_text():
    label, note = "=cmd|$\\frac$[bold]\x1b[31m", "@SUM(1)\x1b]0;title\x07"
    write_chain(f"{label}.txt", gaussian_chain())
    write_chain("other.txt", gaussian_chain(1))
    calls = [
        ["ingest", f"{label}.txt", "--attr", f"note={note}", "--run-attr", f"remark={note}"],
        ["compute", "runs.nc"],
        ["plot", "runs.nc", "--kind", "trace"],
        ["export", "runs.nc", "-o", "table.csv"],
        ["compare", f"./{label}.txt", "other.txt", "-o", "ranking.png"],
        ["show", "runs.nc"],
    ]
    printed = "".join(done.stdout + done.stderr for done in (cli(*call) for call in calls))
    assert "\x1b" not in printed + cli("show", f"{label}.txt", status=1).stderr
    assert r"[bold]\x1b[31m" in printed
    row = pd.read_csv("table.csv").iloc[0]
    assert (row.run[:2], row.remark[:2]) == ("'=", "'@")
    assert mevid.load("runs.nc").run.item() == label
