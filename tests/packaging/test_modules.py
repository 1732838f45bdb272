"""Modules depend one way, as the build declares and the manual's map shows."""

import re
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SOURCE = ROOT / "src"


def declared_modules():
    """Each module's name, folder and the modules that it uses."""
    text = "".join(
        path.read_text() for path in [SOURCE / "CMakeLists.txt", *SOURCE.rglob("*.cmake")]
    )
    call = r"talus_module\(\s*(\w+)\s*(?:FOLDER (\w+)\s*)?(?:USES([^)]*?))?(?:LIBRARIES[^)]*)?\)"
    return [
        (name, folder or name, set(uses.split())) for name, folder, uses in re.findall(call, text)
    ]


def declared_uses():
    return {name: uses for name, _, uses in declared_modules()}


def reach(module, uses):
    return {module}.union(*(reach(used, uses) for used in uses[module]))


def test_a_module_includes_only_those_that_it_uses():
    folders = {name: folder for name, folder, _ in declared_modules()}
    uses = {folders[name]: set(map(folders.get, used)) for name, used in declared_uses().items()}
    assert set(uses) == {path.name for path in SOURCE.iterdir() if path.is_dir()}
    strays = []
    for path in [*SOURCE.rglob("*.h"), *SOURCE.rglob("*.cpp")]:
        allowed = reach(path.relative_to(SOURCE).parts[0], uses)
        included = re.findall(r'#include "(?:talus/(?=jobs/))?(\w+)/', path.read_text())
        strays += [(path, name) for name in included if name in uses and name not in allowed]
    assert strays == []


def test_the_map_shows_each_module_and_what_it_uses():
    uses = declared_uses()
    page = (ROOT / "docs/internals/architecture.md").read_text()
    rows = re.findall(r"^\| `(\w+)` \|[^|]+\|([^|]*)\|$", page, re.M)
    shown = {name: set(re.findall(r"\w+", used)) for name, used in rows}
    assert {name: reach(name, shown) for name in shown} == {
        name: reach(name, uses) for name in uses
    }


def test_no_two_files_define_a_type_of_one_name():
    """The linker would silently give one of them the other's inline functions."""
    start = r"^namespace ([\w:]+) \{|^(?:struct|class|enum class) (\w+)(?: final)?(?: :[^;{]*)? \{"
    homes = defaultdict(set)
    for path in [*SOURCE.rglob("*.h"), *SOURCE.rglob("*.cpp"), *(ROOT / "include").rglob("*.h")]:
        text = re.sub(r"(?ms)^namespace \{$.*?^\}  // namespace$", "", path.read_text())
        namespace = ""
        for opened, name in re.findall(start, text, re.M):
            namespace = opened or namespace
            if name:
                homes[namespace, name].add(path)
    assert ("talus", "Summary") in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}
