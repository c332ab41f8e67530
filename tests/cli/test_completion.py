"""Completion is installed where each shell looks for it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import cli


def in_shell(name):
    return os.environ | {"SHELL": f"/bin/{name}", "HOME": os.getcwd()}


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        ("bash", ".bash_completions/mevid.sh"),
        ("zsh", ".zfunc/_mevid"),
        ("fish", ".config/fish/completions/mevid.fish"),
    ],
)
def test_the_script_that_is_shown_is_installed(shell, script):
    cli("--install-completion", env=in_shell(shell))
    assert f"{shell}_complete" in Path(script).read_text()
    assert Path(script).read_text() + "\n" == cli("--show-completion", env=in_shell(shell)).stdout


def test_a_start_up_file_keeps_its_content_and_gains_one_line():
    Path(".bashrc").write_bytes(b"# caf\xe9\nalias l=ls")
    for _ in range(2):
        cli("--install-completion", env=in_shell("bash"))
    added = b"source ~/.bash_completions/mevid.sh"
    assert Path(".bashrc").read_bytes().splitlines() == [b"# caf\xe9", b"alias l=ls", added]


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="needs bash 4.4")
def test_bash_completes_the_kinds_of_plot():
    cli("--install-completion", env=in_shell("bash"))
    typed = "COMP_WORDS=(mevid plot --kind cor); COMP_CWORD=3"
    command = Path(sys.executable).with_name("mevid")
    script = f'. .bashrc; {typed}; _mevid_completion "$0"; echo "${{COMPREPLY[@]}}"'
    assert (
        subprocess.check_output(["bash", "-c", script, command], env=in_shell("bash"))
        == b"corner\n"
    )


def test_another_shell_is_named():
    assert "names tcsh" in cli("--install-completion", env=in_shell("tcsh"), status=1).stderr
