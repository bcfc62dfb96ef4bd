"""A downloaded model loads however the network fails, and a missing one is explained."""

import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

FAULTS = ["refused", "stalled", "dropped", "unavailable", "sign-in page", "HF_HUB_OFFLINE"]
# In a process of its own, since the Hub's client reads its address as it is imported.
LOADER = """
import json, sys
import huggingface_hub
from numutils.errors import InputError
from numutils.models import load_model

def load(name):
    try:
        return load_model(name, device="cpu").network.get_input_embeddings().weight[7].tolist()
    except InputError as error:
        return str(error)

for fault in sys.stdin:
    huggingface_hub.constants.HF_HUB_OFFLINE = fault == "HF_HUB_OFFLINE\\n"
    print(json.dumps({name: load(f"owner/{name}") for name in ("whole", "absent")}), flush=True)
"""


class FaultyHub(BaseHTTPRequestHandler):
    def do_GET(self):
        fault = self.server.fault
        self.server.asked.add(fault)
        if fault == "stalled":
            self.server.released.wait()
        elif fault != "dropped":
            self.send_response(200 if fault == "sign-in page" else 503)
            self.end_headers()
            self.wfile.write(b"<html>Please sign in</html>")

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def loaded(tiny_folder, tmp_path_factory):
    """For each fault, what came of loading each model, and whether the Hub was asked."""
    home = tmp_path_factory.mktemp("home")
    repository, commit = home / "hub/models--owner--whole", "a" * 40
    shutil.copytree(tiny_folder("gpt2"), repository / "snapshots" / commit)
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(commit)
    hub = ThreadingHTTPServer(("127.0.0.1", 0), FaultyHub, bind_and_activate=False)
    hub.server_bind()  # It refuses connections until it is activated.
    hub.asked, hub.released = set(), threading.Event()
    environment = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    environment |= {
        "HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}",
        "HF_HOME": str(home),
        "HF_HUB_ETAG_TIMEOUT": "1",
        "NUMUTILS_CACHE_DIR": str(home / "cache"),
    }
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    results = {}
    with hub, subprocess.Popen([sys.executable, "-c", LOADER], env=environment, **pipes) as loader:
        watchdog = threading.Timer(600, loader.kill)
        watchdog.daemon = True
        watchdog.start()
        for hub.fault in FAULTS:
            print(hub.fault, file=loader.stdin, flush=True)
            results[hub.fault] = json.loads(loader.stdout.readline())
            if hub.fault == "refused":
                hub.server_activate()
                threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        watchdog.cancel()
        hub.released.set()
        hub.shutdown()
    return {fault: results[fault] | {"asked": fault in hub.asked} for fault in FAULTS}


@pytest.mark.parametrize("fault", FAULTS)
def test_only_a_model_that_is_missing_needs_the_network(loaded, tiny_model, fault):
    row = tiny_model("gpt2").network.get_input_embeddings().weight[7]
    assert loaded[fault]["whole"] == row.tolist()
    assert "cannot be reached" in loaded[fault]["absent"]
    assert loaded[fault]["asked"] == (fault not in ("refused", "HF_HUB_OFFLINE"))
