"""Compares what an engine made of each NAME.fbx with what it made of NAME.glb. See tools/check-engines.

Usage: compare_poses.py ENGINE NAME...
"""
import json
import os
import sys
from typing import Any

import numpy as np

MOST_MM = 1.0
LEAST_MOTION_MM = 20.0


def farthest_mm(points: list[list[float]], others: list[list[float]]) -> float:
    """How far any point lies from the nearest of the others, since importers reorder and merge vertices."""
    if not points or not others:
        return 0.0 if len(points) == len(others) else float("inf")
    mine, theirs = np.unique(np.array(points), axis=0), np.unique(np.array(others), axis=0)
    reach = 0.005
    worst = 0.0
    for chunk in np.array_split(mine, len(mine) // 64 + 1):
        first, end = np.searchsorted(theirs[:, 0], [chunk[0, 0] - reach, chunk[-1, 0] + reach])
        for candidates in (theirs[first:end], theirs):
            gap = float(np.linalg.norm(chunk[:, None] - candidates, axis=2).min(axis=1, initial=np.inf).max())
            if gap <= reach:
                break
        worst = max(worst, gap)
    return 1000 * worst


def bones_mm(pose: dict[str, Any], other: dict[str, Any]) -> float:
    """A bone may be a plain node in the other file. One with another name there, as it had none, is found by place."""
    places = {**other["nodes"], **other["bones"]}
    return max((farthest_mm([place], [places[name]] if name in places else list(places.values()))
                for name, place in pose["bones"].items()), default=0.0)


def load(path: str) -> list[dict[str, Any]]:
    with open(path, encoding="utf-8") as file:
        poses: list[dict[str, Any]] = json.load(file)
    return poses


def main(engine: str, *names: str) -> int:
    status = 0
    for name in names:
        glb, fbx = load(f"{name}.glb.{engine}.json"), load(f"{name}.fbx.{engine}.json")
        bones = max(max(bones_mm(a, b), bones_mm(b, a)) for a, b in zip(glb, fbx))
        skin = max(max(farthest_mm(a["vertices"], b["vertices"]), farthest_mm(b["vertices"], a["vertices"]))
                   for a, b in zip(glb, fbx))
        moves = bones_mm(fbx[0], fbx[1]) > LEAST_MOTION_MM
        passes = moves and bones <= MOST_MM and skin <= MOST_MM
        print(f"{engine:8}{os.path.basename(name):30}{len(fbx[0]['bones']):4} bones {bones:8.3f} mm"
              f"{len(fbx[0]['vertices']):7} vertices {skin:8.3f} mm  {'ok' if passes else 'FAILS'}"
              f"{'' if moves else ': it does not move'}")
        status |= not passes
    return status


sys.exit(main(*sys.argv[1:]))
