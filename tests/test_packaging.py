import re
from pathlib import Path

import yaml

ROOT = Path(__file__).parents[1]


def test_conda_and_pip_pin_the_same_versions():
    pins = dict(re.findall(r"^(\S+)==(\S+)$", (ROOT / "constraints.txt").read_text(), re.M))
    *conda, pip = yaml.safe_load((ROOT / "environment.yml").read_text())["dependencies"]
    versions = dict(entry.split("=") for entry in conda if "=" in entry)
    del versions["python"]
    versions["torch"] = versions.pop("pytorch")
    assert versions == {name: pins[name] for name in versions}
    assert "--constraint constraints.txt" in pip["pip"]
