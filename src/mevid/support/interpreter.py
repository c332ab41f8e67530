"""Starting a fresh Python that finds the same modules as this one.

multiprocessing would either run the caller's script again or fork among the caller's threads.
"""

import os
import subprocess
import sys

# The interpreters fill the cores already, and none may stop at a prompt.
_ENVIRONMENT = {f"{library}_NUM_THREADS": "1" for library in ("OPENBLAS", "MKL", "OMP")} | {
    "PYTHONINSPECT": ""
}


def start_interpreter(program: str) -> subprocess.Popen[bytes]:
    """Run `program` with pipes for its standard input and output."""
    folders = [folder for folder in sys.path if isinstance(folder, str)]
    return subprocess.Popen(
        [sys.executable, "-c", f"import sys; sys.path[:] = sys.argv[1:]; {program}", *folders],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | _ENVIRONMENT,
        # What Ctrl-C means is for the caller to decide.
        start_new_session=True,
    )
