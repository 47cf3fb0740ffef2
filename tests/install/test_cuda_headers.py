"""Some machines have CUDA's headers in the compiler's own folders, which hides a missing -I."""

import json
import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("header", ["cuda_runtime_api.h", "nvToolsExt.h"])
def test_every_file_finds_a_header_in_the_same_place(scalemark, header):
    build = scalemark.path.parents[1]
    places = {}
    for unit in json.loads((build / "compile_commands.json").read_text()):
        compiled = re.search(r" -o (\S+)", unit["command"])[1]
        includes = Path(unit["directory"], f"{compiled}.d")
        if includes.exists() and not unit["file"].endswith(".cu"):
            for path in includes.read_text().split():
                if path.endswith(f"/{header}"):
                    places[path] = unit["file"]
    if not places:
        pytest.skip("a build without CUDA, or one that keeps no lists of includes")

    assert len(places) == 1, places
