"""The built libtalus_runtime, and C programs that link it."""

import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
HEADER = ROOT / "include/talus/talus.h"
LIBRARY = BUILD / "bindings/libtalus_runtime.so"
FIXTURES = ROOT / "tests/fixtures/0.1"


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, timeout=300, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def declared_functions(header):
    return set(re.findall(r"TALUS_API [^(;#]*?(talus_\w+)\(", header.read_text()))


def compile_c(source, program, include=ROOT / "include", library="talus_runtime"):
    """As a user without CMake would."""
    run(
        *("cc", "-std=c99", "-pedantic", "-Wall", "-Werror", f"-I{include}", source, "-o", program),
        *(f"-L{LIBRARY.parent}", f"-Wl,-rpath,{LIBRARY.parent}", f"-l{library}", "-lm"),
    )
    return program
