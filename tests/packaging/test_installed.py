"""talus as its users get it: installed, moved elsewhere, and used from outside the checkout."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/release"


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_examples_build_against_it_and_agree(prefix, tmp_path):
    examples = prefix / "share/doc/talus/examples"
    run("cmake", "-S", examples, "-B", tmp_path, "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", tmp_path)
    run(prefix / "bin/talus", "sample", "hills.tif", "--size", 600, cwd=tmp_path)
    run(prefix / "bin/talus", "bake", "hills.tif", "-o", "hills.talus", cwd=tmp_path)
    in_cpp, in_c = (
        run(tmp_path / name, tmp_path / "hills.talus") for name in ("game_loop", "queries")
    )
    walk = re.compile(r"walked to \S+ \S+ (\S+), drawn at (\S+), with [1-9]\d* patches")
    assert walk.match(in_cpp)[0] == walk.match(in_c)[0]
    assert float(walk.match(in_c)[1]) >= 300
    assert "1.700 m under the eye" in in_c
    assert "gdal" not in run("ldd", tmp_path / "game_loop")
    rest = re.search(r"(\S+) m from the ground", run(tmp_path / "bullet", tmp_path / "hills.talus"))
    assert float(rest[1]) == pytest.approx(0.5, abs=0.02)
    assert run(tmp_path / "c_game_loop").startswith("the ball rests")
    assert "gdal" not in run("ldd", tmp_path / "c_game_loop")
    assert list(prefix.glob("lib*/**/libtalus_runtime.a")) == []


def test_the_c_library_exports_only_its_own_functions(prefix):
    library = next(prefix.glob("lib*/**/libtalus.so"))
    exported = {
        line.split()[-1] for line in run("nm", "-D", "--defined-only", library).splitlines()
    }
    declared = re.findall(
        r"TALUS_API [^(;]*?(talus_\w+)\(", (prefix / "include/talus/talus.h").read_text()
    )
    assert exported == set(declared)


def test_completion_offers_commands_options_and_choices(prefix):
    def offers(*words):
        script = """
            source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
            _talus talus "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"
        """
        completion = prefix / "share/bash-completion/completions/talus"
        return run("bash", "-c", script, "bash", completion, "talus", *words).split()

    assert offers("co") == ["cook"]
    assert offers("cook", "--max") == ["--max-error"]
    assert offers("export", "--to", "un") == ["unreal", "unity"]


def test_the_manual_page_and_the_reference_are_current(prefix):
    assert r"\-\-max\-error METRES" in (prefix / "share/man/man1/talus.1").read_text()
    for path in [
        "docs/reference/commands.md",
        "docs/reference/recipe-options.md",
        "bindings/python/talus/_options.py",
    ]:
        written = BUILD / (ROOT / path).name
        assert (ROOT / path).read_text() == written.read_text(), (
            "run scripts/build update_reference"
        )
    version = re.search(r'^version = "(.*)"', (ROOT / "pyproject.toml").read_text(), re.M)[1]
    assert run(prefix / "bin/talus", "--version") == f"talus {version}\n"
