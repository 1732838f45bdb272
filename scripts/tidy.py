"""Runs clang-tidy on the sources under the given paths, one folder at a time.

A folder that passed is remembered by a hash of its preprocessed text, and not checked again.
"""

import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build/clang"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "talus-tidy"


def sources_of(unit: Path) -> list[Path]:
    """The files that a unity file includes, or the file itself."""
    if unit.parent.name != "Unity":
        return [unit]
    names = re.findall(r'#include "(.*)"', unit.read_text())
    return [(unit.parent / name).resolve() for name in names]


def fingerprint(entry: dict[str, str]) -> str:
    command = shlex.split(entry["command"])
    output = command.index("-o")
    del command[output : output + 2]
    text = subprocess.run(
        [*command, "-E", "-CC", "-P"], cwd=entry["directory"], capture_output=True, check=False
    ).stdout
    settings = (ROOT / ".clang-tidy").read_bytes() + " ".join(command).encode()
    return hashlib.sha256((settings + text).replace(bytes(ROOT), b"")).hexdigest()


def passes(entry: dict[str, str]) -> bool:
    stamp = PASSED / fingerprint(entry)
    if stamp.exists():
        return True
    command = ["clang-tidy-22", "--quiet", "-p", str(BUILD), entry["file"]]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(done.stdout or done.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main() -> int:
    wanted = [Path(path).resolve() for path in sys.argv[1:]] or [ROOT]
    entries = [
        entry
        for entry in json.loads((BUILD / "compile_commands.json").read_text())
        if any(
            source.is_relative_to(path) and not source.is_relative_to(BUILD)
            for source in sources_of(Path(entry["file"]))
            for path in wanted
        )
    ]
    PASSED.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(passes, entries)).count(False)
    print(f"clang-tidy: {failures} of {len(entries)} units have findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
