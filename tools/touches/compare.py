#!/usr/bin/python3 -B
"""Draws four cases on the mannequins: above with only the feet's contacts, and below with all of them."""
import argparse
import json
import tempfile
from pathlib import Path

import numpy as np

import picture
from check import SEAT_M, Bench, Word
from figure import Array, Figure

BLUE, ORANGE, GREEN, WOOD = (120, 160, 225), (240, 150, 70), (120, 190, 140), (190, 160, 125)
PANEL = (400, 420)


def solve(bench: Bench, take: Path, body: str, only_feet: bool, *flags: Word) -> Figure:
    if only_feet:
        plants = bench.spans(take, "plant")
        (bench.scratch / "feet.json").write_text(json.dumps({"version": 1, "spans": plants}))
        flags = (*flags, "--script", bench.scratch / "feet.json")
    return bench.solve(take, body, *flags)[0]


def shapes_of(figure: Figure, time_s: float, colour: tuple[int, int, int]) -> list[picture.Shape]:
    triangles = figure.skin(figure.frames(time_s, np.inf, 1)[0])[figure.triangles]
    hands = np.char.endswith(figure.parts[figure.triangles[:, 0]], "Hand")
    return [(triangles[hands], ORANGE), (triangles[~hands], colour)]


def draw(shapes: list[picture.Shape], height_m: float, yaw_deg: float) -> Array:
    points = np.vstack([triangles for triangles, _ in shapes]).reshape(-1, 3)
    centre = (points.min(0) + points.max(0)) / 2
    centre[1] = points[:, 1].max() - 0.46 * height_m
    return picture.draw(shapes, centre, height_m, yaw_deg, PANEL)


def draw_row(bench: Bench, only_feet: bool) -> Array:
    cases, takes = bench.shared / "cases/motion", bench.shared / "data/touch"
    clap = solve(bench, cases / "clap.bvh", "stocky", only_feet)
    chin = solve(bench, takes / "cmu_14_30_sit_hand_on_chin.bvh", "lanky", only_feet)
    seated = solve(bench, cases / "sit.bvh", "child", only_feet, "--scene", cases / "chair.glb")
    chair = picture.box([0, SEAT_M / 2, -0.42], [0.5, SEAT_M, 0.45])
    leader, follower = takes / "cmu_salsa_partner_a.bvh", takes / "cmu_salsa_partner_b.bvh"
    if only_feet:
        pair = [solve(bench, leader, "stocky", True), solve(bench, follower, "lanky", True)]
    else:
        output = bench.scratch / "partner.glb"
        pair = [solve(bench, leader, "stocky", False, "--partner", follower, "--partner-body", "lanky",
                      "--partner-output", output), Figure(output, bench.sinew)]
    return np.hstack([draw(shapes_of(clap, 1.5, BLUE), 1.1, 15), draw(shapes_of(chin, 19, BLUE), 1.6, 40),
                      draw([*shapes_of(seated, 3, BLUE), (chair, WOOD)], 1.3, 70),
                      draw(shapes_of(pair[0], 4.9, BLUE) + shapes_of(pair[1], 4.9, GREEN), 2.2, 285)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("sinew", "shared", "output"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.sinew.resolve(), given.shared.resolve(), Path(scratch))
        picture.save(np.vstack([draw_row(bench, True), draw_row(bench, False)]), given.output)


if __name__ == "__main__":
    main()
