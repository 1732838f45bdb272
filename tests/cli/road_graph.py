"""The road graph of an Unreal export, routes through it, and a car that drives them."""

import json
import subprocess
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np


@dataclass
class Edge:
    kind: str
    span: str
    nodes: tuple
    width: float
    lanes: list
    tags: dict
    points: np.ndarray  # metres east, north and up of the export's corner

    def reversed(self):
        return replace(self, nodes=self.nodes[::-1], points=self.points[::-1])

    @property
    def along(self):
        return np.append(0, np.hypot(*np.diff(self.points[:, :2], axis=0).T).cumsum())

    def every(self, metres):
        along = self.along
        stations = np.linspace(0, along[-1], max(2, round(along[-1] / metres) + 1))
        return np.column_stack([np.interp(stations, along, axis) for axis in self.points.T])

    def heading(self):
        ahead = self.points[1, :2] - self.points[0, :2]
        return ahead / np.hypot(*ahead)


def read_edges(export):
    listed = json.loads((Path(export) / "features/roads.json").read_text())["features"]
    return [
        Edge(
            item["class"],
            item["span"],
            (item["from"], item["to"]),
            item["width"] / 100,
            item["lanes"],
            item["attributes"],
            np.array(item["paths"][0]) * (0.01, -0.01, 0.01),
        )
        for item in listed
    ]


def is_for_cars(edge):
    return "highway" in edge.tags and sum(edge.lanes) > 0 and edge.width >= 2.5


def routes_over(edges, chosen, run_up=40):
    """For each chosen edge, the way straight on at both ends, until `run_up` metres of it have been
    on open ground."""
    leaving = defaultdict(list)
    for edge in filter(is_for_cars, edges):
        for way in edge, edge.reversed():
            leaving[way.nodes[0]].append(way)

    def onward(edge):
        points, left, seen = [], run_up, set(edge.nodes)
        while left > 0:
            ahead = -edge.reversed().heading()
            turns = [(way.heading() @ ahead, way) for way in leaving[edge.nodes[1]]]
            straightness, edge = max(turns, key=lambda turn: turn[0])
            if straightness < 0.3 or edge.nodes[1] in seen:
                break
            seen.add(edge.nodes[1])
            steps = edge.every(1)[1:]
            points += list(steps[:left] if edge.span == "none" else steps)
            left -= len(steps) if edge.span == "none" else 0
        return points

    routes = [[*onward(e.reversed())[::-1], *e.every(1), *onward(e)] for e in chosen]
    return [np.array(route) for route in routes if len(route) > 20]


def drive(talus, export, routes):
    """How each drive ended, and where."""
    car = Path(talus.path).parent / "tests/drive"
    text = json.dumps([np.asarray(route).tolist() for route in routes])
    done = subprocess.run([car, export], input=text, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
