"""Runs clang-tidy on every host C++ file of the repository.

Most of its time goes into the standard library's headers, so the files of one target are checked
as one translation unit. Where their private names clash, they are checked one by one.
"""

import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

Entry = dict[str, str]

# Clang has no omp.h of its own unless its OpenMP runtime is installed.
GCC_HEADERS = subprocess.check_output(["g++", "-print-file-name=include"], text=True).strip()
# Version 22 is the first that does not run its checks on system headers.
TIDY = [
    "clang-tidy-22",
    "--quiet",
    "--config-file=.clang-tidy",
    f"--extra-arg=-idirafter{GCC_HEADERS}",
]


def write_database(folder: Path, entries: list[Entry]) -> None:
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps(entries))


def tidy(database: Path, file: str) -> str:
    """The findings, or an empty text."""
    command = [*TIDY, "-p", str(database), file]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.stdout + done.stderr if done.returncode != 0 else ""


def separate(entry: Entry) -> list[Entry]:
    """An entry for each file that a unity build has joined into this one."""
    if Path(entry["file"]).parent.name != "Unity":
        return [entry]
    command = entry["command"].rsplit(" -o ", 1)[0]
    return [
        {**entry, "file": file, "command": f'{command} -o unused.o -c "{file}"'}
        for file in re.findall(r'#include "(.+)"', Path(entry["file"]).read_text())
    ]


def tidy_together(database: Path, target: str, entries: list[Entry]) -> str:
    folder = database / target
    folder.mkdir(parents=True, exist_ok=True)
    unit = folder / "unit.cpp"
    unit.write_text("".join(f'#include "{entry["file"]}"  // NOLINT\n' for entry in entries))
    first = entries[0]
    command = first["command"].rsplit(" -o ", 1)[0] + f' -Wno-shadow -c "{unit}"'
    write_database(folder, [{**first, "file": str(unit), "command": command}])
    findings = tidy(folder, str(unit))
    if "clang-diagnostic-" in findings and len(entries) > 1:
        print(f"clang-tidy: checking the files of {target} one by one", flush=True)
        return "".join(tidy(database, entry["file"]) for entry in entries)
    return findings


def main(build: Path) -> int:
    host_sources = ["*.cpp", ":!kernels/backends/sycl/module", ":!kernels/plot/sycl"]
    listing = subprocess.check_output(["git", "ls-files", "-z", *host_sources], text=True)
    unvisited = {str(Path(name).resolve()) for name in listing.split("\0") if name}
    count = len(unvisited)
    targets: dict[str, list[Entry]] = defaultdict(list)
    for unit in json.loads((build / "compile_commands.json").read_text()):
        target = re.search(r"CMakeFiles/([^/]+)\.dir/", unit["command"])
        for entry in separate(unit):
            if target and entry["file"] in unvisited:
                unvisited.remove(entry["file"])
                targets[target[1]].append(entry)
    database = build / "lint-units"
    write_database(database, [entry for entries in targets.values() for entry in entries])

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        largest_first = sorted(targets.items(), key=lambda item: -len(item[1]))
        checks = [pool.submit(tidy_together, database, *item) for item in largest_first]
        # Files that this build leaves out borrow the flags of their neighbours.
        checks += [pool.submit(tidy, database, file) for file in sorted(unvisited)]
        findings = "".join(check.result() for check in checks)
    print(findings or f"clang-tidy: {count} files are clean")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
