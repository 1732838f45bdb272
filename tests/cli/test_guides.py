"""Runs the manual's guides as they are written, on small stand-ins for the files that they name."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import urllib.request
from pathlib import Path

import pytest
from guide_inputs import LAT, LON, WRITERS

ROOT = Path(__file__).resolve().parents[2]
MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
GUIDES = sorted(ROOT.glob("docs/guides/*.md"))
PAGES = {page.name: page.read_text() for page in [ROOT / "README.md", *GUIDES]}

# What a guide takes its reader to have: files, and the commands of earlier guides.
NEEDS = {
    "globe.md": ["N42E001.hgt.zip", "andorra.osm.pbf"],
    "imagery.md": ["dem.tif", "ortho.tif", "sheets"],
    "lidar.md": ["clouds"],
    "meshes.md": ["survey"],
    "recipes.md": ["N42E001.hgt.zip", "andorra.osm.pbf"],
    "worlds.md": ["N42E001.hgt.zip", "andorra.osm.pbf"],
    "heightfields.md": ["lidar", "N42E001.hgt.zip", "survey", "island.r16"],
    "painting.md": ["dem.tif", "region.osm.pbf", "landuse.gpkg", "roads.shp", "textures/rock.png"],
    "engines.md": [
        "dem.tif",
        "roads.shp",
        "lakes.shp",
        "talus bake dem.tif -o world.talus",
        "talus paint world.talus",
        "talus drape world.talus roads.shp -o roads.gpkg",
        "talus drape world.talus lakes.shp -o water.gpkg",
    ],
    "buildings.md": ["dem.tif", "centre.city.json", "footprints.gpkg"],
    "polygons.md": ["N42E001.hgt.zip", "landuse.gpkg", "parcels.shp"],
    "drape.md": ["dem.tif", "andorra.osm.pbf", "roads.shp", "talus bake dem.tif -o andorra.talus"],
    "runtime.md": ["dem.tif", "masts.csv", "talus bake dem.tif -o valley.talus"],
    "serving.md": ["dem.tif"],
    "qgis.md": ["dem.tif"],
    "tile-sources.md": ["dem.tif"],
    "edits.md": ["dem.tif"],
    "stacks.md": ["lidar", "N42E001.hgt.zip", "etopo.tif", "design.obj", "survey"],
    "surveys.md": ["points.csv", "lines.dxf", "pond.shp", "contours.gpkg", "spot-heights.gpkg"],
    "verify.md": ["dem.tif"],
    "viewer.md": ["dem.tif", "map.osm.pbf"],
}
# The file that the reader saves from a page: its first block in the language of the file's ending.
SAVED_AS = {
    "recipes.md": "world.toml",
    "worlds.md": "world.toml",
    "painting.md": "rules.toml",
    "viewer.md": "flight.csv",
    "stacks.md": "site.toml",
}


def blocks(page, language):
    found = re.findall(rf"^( *)```{language}\n(.*?)^\1```", PAGES[page], re.M | re.S)
    assert found, f"{page} has no {language} block"
    return [textwrap.dedent(block) for _, block in found]


class Reader:
    """Follows a guide in a folder of its own."""

    def __init__(self, talus, folder):
        self.talus, self.folder = talus, folder
        self.environment = os.environ | {
            "PATH": f"{talus.path.parent}:{os.environ['PATH']}",
            "PYTHONPATH": str(talus.path.parent / "python"),
        }

    def get(self, *needs):
        for need in needs:
            if need.startswith("talus "):
                self.type(need)
            else:
                WRITERS[need](self.folder / need)

    def run(self, *command):
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        assert done.returncode == 0, f"{command[-1]}\n{done.stdout}{done.stderr}"
        return done

    def type(self, line):
        """Runs a line, which must write what it names.

        `view` draws to a file instead, and pictures are kept small and few.
        """
        line = re.sub(r"^talus view", "talus render -o view.png", line)
        if line.startswith("talus render"):
            line = re.sub(r"--size \S+", "", line).replace("render", "render --size 64x48", 1)
            line = re.sub(r"--frames \d+", "--frames 3", line)
        words = shlex.split(line, comments=True)
        if words[:2] == ["talus", "serve"]:
            self.visit(*words[1:])
            return
        self.run("bash", "-euc", line)
        for mark in {"-o", ">"} & {*words}:
            assert (self.folder / words[words.index(mark) + 1]).stat().st_size > 0, line

    def visit(self, *arguments):
        command = [self.talus.path, *arguments, "--port", "0"]
        with subprocess.Popen(
            command, cwd=self.folder, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                with urllib.request.urlopen(server.stdout.readline().strip(), timeout=60) as page:
                    assert b"<script" in page.read()
            finally:
                server.terminate()


@pytest.fixture
def reader(talus, tmp_path):
    return Reader(talus, tmp_path)


@pytest.mark.parametrize("page", sorted({*NEEDS} | {p for p in PAGES if "```sh\n" in PAGES[p]}))
def test_the_commands_work_as_written(reader, tmp_path, page):
    reader.get(*NEEDS.get(page, []))
    if page in SAVED_AS:
        saved = tmp_path / SAVED_AS[page]
        saved.write_text(blocks(page, saved.suffix[1:])[0])
    (tmp_path / "examples").mkdir()
    for file in ROOT.glob("examples/generated.*"):
        smaller = file.read_text().replace("sample = 1024", "sample = 128")
        (tmp_path / "examples" / file.name).write_text(smaller)
    for file in ROOT.glob("examples/valley.*"):
        shutil.copy(file, tmp_path / "examples")
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        reader.type(line)


SLURM = """
sbatch() {
  local tasks=1 word
  for word; do if [[ $word == --array=1-* ]]; then tasks=${word#*1-}; fi; done
  for task in $(seq "$tasks"); do SLURM_ARRAY_TASK_ID=$task sh -ec "${*: -1}" >&2 || return; done
  echo 1234
}
"""


def test_the_slurm_job_makes_a_terrain(reader, talus, tmp_path):
    reader.get("data/dem")
    (script,) = (block for block in blocks("large-jobs.md", "bash") if "sbatch" in block)
    reader.run("bash", "-euc", SLURM + script.replace("/data/", "data/").replace("64", "3"))
    report = talus.json("verify", tmp_path / "planet.talus", "--source", tmp_path / "data/dem")
    assert report["samples"] >= 2 * 64 * 64


CLUSTER = """
from distributed import LocalCluster
cluster = LocalCluster(
    n_workers=1, threads_per_worker=1, processes=False, protocol="tcp", host="127.0.0.1",
    dashboard_address=None,
)
"""


def test_the_python_guide_runs(reader, talus, tmp_path):
    reader.get("dem.tif", "survey", "data/dem")
    code = "".join(blocks("python.md", "python")).replace("/data/", f"{tmp_path}/data/")
    code, addresses = re.subn(r'"tcp://[^"]*"', "cluster.scheduler_address", code)
    assert addresses == 1
    script = f"{CLUSTER}points = [[{LON}, {LAT}]]\n{code}print(*heights)"
    height = float(reader.run(sys.executable, "-c", script).stdout)
    row = talus.run("query", tmp_path / "dem.talus", input=f"lon,lat\n{LON},{LAT}\n").stdout
    assert height == pytest.approx(float(row.split(",")[-1]), abs=1e-3)
    assert (tmp_path / "unity/import.json").exists()
    talus.run("verify", tmp_path / "data/planet.talus", "--source", tmp_path / "data/dem")


# What the C++ examples leave to the reader's own program.
GAME = """
void log(const std::string&);
void my_job_system(std::function<void()>);
void free_texture(talus::TileKey);
void upload_texture(talus::TileKey, std::span<const float>, std::span<const glm::i8vec4>);
void draw_patch(const talus::Patch&, const talus::PatchTexels&, const talus::MorphBand&);
void add_to_scene(const talus::WorldTile&);
void add_to_traffic(const talus::RoadEdge&);
void draw_water(const talus::Patch&);
extern std::vector<float> heights;
extern glm::dvec3 eye;
extern glm::dmat4 view_projection;
extern talus::View view;
"""


EDITING_GAME = """
#include <talus/runtime/streaming.h>
void upload_part(const talus::HeightBuffers&, glm::ivec2, glm::ivec2);
void rebuild_paths(const talus::Box2&);
extern glm::dvec2 impact, plot;
extern talus::Box2 trench;
extern talus::View view;
extern int scorched_layer;
extern uint64_t seen;
"""


@pytest.mark.parametrize(
    ("pages", "game"),
    [(["runtime.md", "polygons.md"], GAME), (["edits.md"], EDITING_GAME)],
    ids=["drawing", "editing"],
)
def test_the_runtimes_examples_compile(reader, tmp_path, pages, game):
    lines = "".join(block for page in pages for block in blocks(page, "cpp")).splitlines(True)
    includes = "".join(line for line in lines if line.startswith("#"))
    body = "".join(line for line in lines if not line.startswith("#"))
    (tmp_path / "guide.cpp").write_text(f"{includes}{game}void guide() {{\n{body}}}\n")
    reader.run("c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT}/include", "guide.cpp")


def prose(page):
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def links(page):
    """The file and the heading, if any, of each link or picture that is not on another site."""
    for target in re.findall(r"\]\((?!\w+:)([^)]+)\)", prose(page)):
        path, _, heading = target.partition("#")
        yield (page.parent / path).resolve() if path else page, heading


def headings(page):
    """As GitHub names them in links."""
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_and_picture_resolves():
    broken = [
        f"{page}: {file}#{heading}"
        for page in [*MANUAL, ROOT / "CHANGELOG.md"]
        for file, heading in links(page)
        if not file.exists() or (heading and heading not in headings(file))
    ]
    assert not broken


def test_the_index_leads_to_every_page():
    index = ROOT / "docs/README.md"
    assert set(MANUAL) - {file for file, _ in links(index)} == {index}
