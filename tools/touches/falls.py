#!/usr/bin/python3 -B
"""Draws the stagger and the two falls that `bench_balance clips` leaves in the build folder."""
import argparse
from pathlib import Path

import numpy as np

import picture
from figure import Array, Figure

BLUE, GREY = (120, 160, 225), (225, 225, 225)
PANEL = (150, 160)
FRAME_HZ = 30
# Each row: a clip, its first time, and the seconds between its ten pictures.
ROWS = [("stagger", 0.0, 0.14), ("fall_forward", 0.0, 0.14), ("fall_forward", 1.5, 0.4),
        ("fall_backward", 0.0, 0.14), ("fall_backward", 1.7, 0.5)]


def draw_frame(figure: Figure, time_s: float) -> Array:
    frame = round(time_s * FRAME_HZ)
    x, _, z = figure.joint(frame, "hips")
    shapes = [(figure.skin(frame)[figure.triangles], BLUE), (picture.box([x, -0.01, z], [2.4, 0.02, 2.4]), GREY)]
    return picture.draw(shapes, np.array([x, 0.8, z]), 2.1, 105, PANEL)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("build", "output"):
        parser.add_argument(name, type=Path)
    given = parser.parse_args()
    rows = []
    for name, start_s, step_s in ROWS:
        figure = Figure(given.build / f"{name}.glb", given.build.resolve() / "sinew")
        rows.append(np.hstack([draw_frame(figure, start_s + k * step_s) for k in range(10)]))
    picture.save(np.vstack(rows), given.output)


if __name__ == "__main__":
    main()
