"""The built libtalus_runtime, and C programs that link it."""

import os
import re
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"
HEADER = ROOT / "include/talus/talus.h"
LIBRARY = BUILD / "bindings/libtalus_runtime.so"
PROGRAM = os.environ.get("TALUS", BUILD / "talus")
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


def struct_layouts(header, include, folder):
    """For each struct that `header` declares, its size and then each field's offset and size, as
    the C compiler finds them with the talus.h under `include`."""
    text = re.sub(r"(?s)/\*.*?\*/", "", header.read_text())
    lines = []
    for name, body in re.findall(r"(?s)typedef struct (\w+) \{(.*?)\}", text):
        lines.append(f'printf("\\n{name} %zu", sizeof({name}));')
        for declaration in body.split(";")[:-1]:
            field = re.search(r"\(\*(\w+)\)|(\w+)(?:\[\d+\])?$", declaration)
            field = field[1] or field[2]
            lines.append(
                f'printf(" {field.replace("_", "")}@%zu+%zu", offsetof({name}, {field}),'
                f" sizeof((({name}*)0)->{field}));"
            )
    source = folder / "layouts.c"
    source.write_text(
        "#include <stdio.h>\n#include <talus/talus.h>\nint main(void) {\n"
        + "\n".join(lines)
        + "\n}\n"
    )
    return layouts_in(run(compile_c(source, folder / "layouts", include)))


def layouts_in(output):
    return {line.split()[0]: line.split()[1:] for line in output.strip().splitlines()}
