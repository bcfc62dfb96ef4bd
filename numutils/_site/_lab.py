"""JupyterLab on the student notebooks, with this environment's Python."""

import json
import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from numutils._site._students import START, write_missing

_OPTIONS = [
    "--ServerApp.ip=127.0.0.1",
    f"--LabApp.default_url=/lab/tree/{START}",
    "--KernelSpecManager.allowed_kernelspecs=python3",
    # On a workshop's Wi-Fi, nothing should wait for news, updates or a list of extensions.
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    "--LabApp.extension_manager=readonly",
]


def open_lab(out: Path, options: Sequence[str]) -> None:
    write_missing(out)
    from jupyterlab.labapp import LabApp  # Slow to import, and `--help` need not wait.

    with tempfile.TemporaryDirectory() as root:
        # The notebooks ask for "python3", which may be registered for another environment.
        # JUPYTER_PATH is searched first, so this description wins and no setting is changed.
        spec = Path(root, "kernels", "python3", "kernel.json")
        spec.parent.mkdir(parents=True)
        command = [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"]
        spec.write_text(
            json.dumps({"argv": command, "display_name": "Python (numutils)", "language": "python"})
        )
        search = [root, os.environ.get("JUPYTER_PATH", "")]
        os.environ["JUPYTER_PATH"] = os.pathsep.join(filter(None, search))
        folder = f"--ServerApp.root_dir={out.resolve()}"
        LabApp.launch_instance([folder, *_OPTIONS, *options])
