"""The manual's commands and code run, and its description of the layers is true."""

import ast
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import EXAMPLES, ROOT, cli

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = ("ingest", "compute", "integrate", "show", "export", "plot", "compare", "verify")


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_page(page):
    """`sh` and `python` blocks are run. `py` needs a cluster, and `console` is for installing."""
    Path("examples").symlink_to(EXAMPLES)
    env = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "".join(blocks(page, "sh"))
    printed = subprocess.check_output(["bash", "-e", "-c", script], env=env, text=True)
    exec("".join(blocks(page, "python")), {})
    ast.parse("".join(blocks(page, "py")))
    for shown in blocks(page, "text"):
        assert "{" in shown or shown in printed
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists()


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{alias.name}".split(".") for alias in node.names)


def test_imports_point_down_the_layers():
    section = (ROOT / "docs/architecture.md").read_text().split("## Layers")[1].split("\n## ")[0]
    table = re.findall(r"^\| (`\w+`.*?) \|", section, re.MULTILINE)
    depth = {name: row for row, cell in enumerate(table) for name in re.findall(r"`(\w+)`", cell)}
    only_in = {"xarray": "storage", "netCDF4": "support", "matplotlib": "output", "click": "cli"}
    package = ROOT / "src/mevid"
    for path in set(package.rglob("*.py")) - set(package.glob("__*.py")):
        layer = path.relative_to(package).parts[0].removesuffix(".py")
        for top, *rest in imported_names(path):
            assert top != "mevid" or depth[rest[0]] >= depth[layer], (path, rest)
            assert only_in.get(top, layer) == layer or rest == ["axes", "Axes"], (path, top)


def test_version_help_and_completion():
    assert cli("--version").stdout.split() == [
        "mevid",
        re.search(r"\nversion: (.*)", (ROOT / "CITATION.cff").read_text())[1],
    ]
    for command in (*COMMANDS, "evidence"):
        assert f"mevid {command}" in cli(command, "-h", env=os.environ | {"TERM": "dumb"}).stdout
    request = {"_MEVID_COMPLETE": "bash_complete", "COMP_WORDS": "mevid comp", "COMP_CWORD": "1"}
    assert cli(env=os.environ | request).stdout.split() == ["plain,compare", "plain,compute"]
