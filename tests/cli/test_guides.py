"""Runs the commands of each page of the manual that starts from the generated landscape."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = {
    page.name: blocks
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (blocks := re.findall(r"^```sh\n(.*?)^```", page.read_text(), re.M | re.S))
    and "talus sample" in "".join(blocks)
}


@pytest.mark.parametrize("page", PAGES)
def test_the_commands_work_as_written(talus, tmp_path, page):
    path = f"{talus.path.parent}:{os.environ['PATH']}"
    subprocess.run(
        ["bash", "-euc", "".join(PAGES[page])],
        cwd=tmp_path,
        env=os.environ | {"PATH": path},
        check=True,
    )
