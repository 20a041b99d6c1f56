#!/usr/bin/python3 -B
"""Measures touches, carries, seats, partners, the floor and a pole on every body, from the files that are written.

Needs numpy. SHARED holds cases/motion, data and tools/judge_motion.py. A body with no skin has only joints, so its
touches and seats are given by Sinew's own gates, and marked with a star.
"""
import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Union

import numpy as np

from figure import TRUNK, Array, Figure, bones_near, bones_of, signed_gap

MANNEQUINS = ["adult", "child", "lanky", "stocky"]
SHAPES = ["judge squat", "judge lanky", "judge child"]
TOUCH_TAKES = ["cases/motion/clap.bvh", "data/touch/cmu_02_10_wash_self.bvh", "data/touch/cmu_13_01_high_stool.bvh",
               "data/touch/cmu_14_30_sit_hand_on_chin.bvh", "data/touch/accad_lie_to_crouch.bvh",
               "data/touch/cmu_salsa_partner_a.bvh", "data/touch/cmu_salsa_partner_b.bvh"]
WALKS = ["accad_walk.bvh", "accad_walk_turn_180.bvh", "accad_run_turn.bvh", "accad_sidestep.bvh", "cmu_12_01_walk.bvh",
         "cmu_09_11_run.fbx", "fair_zombie_walk_zup.bvh", "pab_walk.fbx", "pymo_walk_inches.bvh"]
UPRIGHT_TAKES = ["accad_run_turn", "accad_sidestep", "accad_wait_shuffle", "accad_walk", "accad_walk_turn_180",
                 "cmu_05_20_dance_daz", "cmu_12_01_walk", "cmu_131_03_dance_hop_metres", "cmu_85_02_jump_twist_daz",
                 "fair_jump_zup", "neuron_style_stand_turn", "rokoko_dance"]
JUDGED = ["slide_mean_mm", "slide_worst_mm", "plant_height_spread_mm", "sink_mm", "pop_deg", "jerk_ratio",
          "style_error_deg"]
SEAT_M, SEAT_LOW, SEAT_HIGH = 0.42, (-0.25, -0.645), (0.25, -0.2)  # the chairs of cases/motion, in x and z
LIMIT_MM, FLOOR_LIMIT_MM, WAVER_LIMIT, HOLD_LIMIT_MM = 10, 5, 1.5, 30
Word = Union[str, Path]


@dataclass
class Bench:
    sinew: Path
    shared: Path
    scratch: Path
    misses: int = 0

    def run(self, *words: Word) -> Any:
        done = subprocess.run([self.sinew, *words, "--json"], capture_output=True, text=True)
        if done.returncode not in (0, 1):
            sys.exit(done.stderr)
        return json.loads(done.stdout)

    def bodies(self) -> list[str]:
        files = sorted(path.name for path in (self.shared / "data/bodies").iterdir() if path.suffix != ".bin")
        return MANNEQUINS + SHAPES + files

    def rig(self, body: str, take: Path) -> Word:
        if body not in SHAPES:
            return body if body in MANNEQUINS else self.shared / "data/bodies" / body
        path = self.scratch / f"{take.stem} {body}.bvh"
        judge = self.shared / "tools/judge_motion.py"
        subprocess.run([sys.executable, "-B", judge, "reshape", take, body.split()[1], path], check=True)
        return path

    def solve(self, take: Path, body: Word, *flags: Word) -> tuple[Figure, Any]:
        result = self.run("retarget", take, "--body", body, "-o", self.scratch / "result.glb", *flags)
        return Figure(self.scratch / "result.glb", self.sinew), result["gates"]

    def spans(self, take: Path, kind: str, *flags: Word) -> list[Any]:
        self.run("contacts", take, "-o", self.scratch / "script.json", *flags)
        return [span for span in json.loads((self.scratch / "script.json").read_text())["spans"]
                if span["type"] == kind]

    def cell(self, value: float, limit: float, by_gate: bool = False) -> str:
        self.misses += abs(value) > limit
        return f"{value:7.1f}{'*' if by_gate else ' '}{'!' if abs(value) > limit else ' '}"


def has_skin(figure: Figure) -> bool:
    """A mesh that stands 10 cm in the floor only marks the joints."""
    return len(figure.points) > 0 and bool(figure.flesh(0)[:, 1].min() > -0.1)


def floor_depth_mm(figure: Figure) -> float:
    return max(0.0, *(-1000 * float(figure.flesh(frame)[:, 1].min()) for frame in figure.frames(0, np.inf, 40)))


def touch_gaps_mm(figure: Figure, span: Any) -> list[float]:
    """In the first, middle and last frame."""
    skins = [figure.skin(frame) for frame in figure.frames(span["start"], span["end"], 3)]
    return [1000 * signed_gap(figure.patch(skin, bones_of(span["limb"])), figure.patch(skin, bones_near(span["on"])))
            for skin in skins]


def check_touches(bench: Bench) -> None:
    takes = {bench.shared / name: bench.spans(bench.shared / name, "touch") for name in TOUCH_TAKES}
    print(f"{sum(map(len, takes.values()))} self-touches. Depth is not less the performer's, who has no skin.")
    print(f"{'mm':34}{'near':>5}{'shallow':>8}{'median':>8}{'gap':>7}{'depth':>9}{'floor':>9}")
    for body in bench.bodies():
        gaps: list[list[float]] = []
        by_gates, floor = [0.0, 0.0], 0.0
        for take, spans in takes.items():
            figure, gates = bench.solve(take, bench.rig(body, take))
            by_gates = [max(by_gates[0], gates["touch_gap"]["value"]),
                        max(by_gates[1], gates["self_penetration"]["value"])]
            gaps += [touch_gaps_mm(figure, span) for span in spans if has_skin(figure)]
            floor = max(floor, floor_depth_mm(figure) if has_skin(figure) else gates["floor_penetration"]["value"])
        widest, deepest = np.array([max(own) for own in gaps]), np.array([-min(own) for own in gaps])
        worst = [widest.max(), deepest.max()] if gaps else by_gates
        counts = (f"{(widest <= LIMIT_MM).sum():5}{(deepest <= LIMIT_MM).sum():8}{np.median(widest):8.1f}" if gaps
                  else " " * 21)
        print(f"{body:34}{counts}{''.join(bench.cell(value, LIMIT_MM, not gaps) for value in worst)}"
              f"{bench.cell(floor, FLOOR_LIMIT_MM, not gaps)}")


def distance_between(first: Figure, bone: str, second: Figure, other: str, frames: list[int]) -> Array:
    return np.array([np.linalg.norm(first.joint(frame, bone) - second.joint(frame, other)) for frame in frames])


def check_carries(bench: Bench) -> None:
    takes = [bench.shared / "data/touch" / name for name in ("accad_walk_with_box.bvh", "accad_lift_box.bvh")]
    spans = [bench.spans(take, "carry") for take in takes]
    print(f"{'% range of the wrists distance':34}{'walk':>7}{'lift':>9}")
    for body in bench.bodies():
        cells = ""
        for take, carries in zip(takes, spans):
            figure, _ = bench.solve(take, bench.rig(body, take))
            widths = [distance_between(figure, "leftHand", figure, "rightHand",
                                       figure.frames(span["start"], span["end"], 60)) for span in carries]
            cells += bench.cell(max(100 * np.ptp(width) / width.mean() for width in widths), WAVER_LIMIT)
        print(f"{body:34}{cells}")


def check_partners(bench: Bench) -> None:
    takes = [bench.shared / f"data/touch/cmu_salsa_partner_{who}.bvh" for who in "ab"]
    holds = [span for span in bench.spans(takes[0], "touch", "--partner", takes[1]) if span.get("partner")]
    (bench.scratch / "none.json").write_text('{"version": 1, "spans": []}')
    performers = [bench.solve(take, take, "--script", bench.scratch / "none.json")[0] for take in takes]
    print(f"{len(holds)} holds. The wrists' distance less the performers', at worst, and the gate's overlap, in mm.")
    for first, second in (("judge squat", "judge lanky"), ("judge lanky", "judge squat"), ("stocky", "lanky")):
        figure, gates = bench.solve(takes[0], bench.rig(first, takes[0]), "--partner", takes[1], "--partner-body",
                                    bench.rig(second, takes[1]), "--partner-output", bench.scratch / "partner.glb")
        partner, worst = Figure(bench.scratch / "partner.glb", bench.sinew), 0.0
        for span in holds:
            frames = figure.frames(span["start"], span["end"], 30)
            bone, other = bones_of(span["limb"])[0], bones_of(span["on"])[0]
            worst = max(worst, 1000 * abs(distance_between(figure, bone, partner, other, frames) -
                                          distance_between(performers[0], bone, performers[1], other, frames)).max())
        overlap = gates["partner_penetration"]
        print(f"{first + ' and ' + second:34}{bench.cell(worst, HOLD_LIMIT_MM)}"
              f"{bench.cell(overlap['value'], overlap['most'], True)}")


def seat_gap_mm(figure: Figure, frame: int) -> float:
    """From the trunk and the thighs to the top of the seat, or minus their depth under it."""
    corners = figure.patch(figure.skin(frame), [*TRUNK, "leftUpperLeg", "rightUpperLeg"])
    u, v = np.array(np.triu_indices(17)) / 16
    points = (np.stack([u, v - u, 1 - v], 1) @ corners[corners[..., 1].min(1) < SEAT_M + 0.2]).reshape(-1, 3)
    beyond = np.maximum(SEAT_LOW - points[:, [0, 2]], points[:, [0, 2]] - SEAT_HIGH)
    heights = points[:, 1] - SEAT_M
    inside = np.maximum(beyond.max(1), heights)
    outside = np.hypot(np.linalg.norm(beyond.clip(0), axis=1), heights)
    return 1000 * float(np.where(inside < 0, inside, outside).min(initial=np.inf))


def check_seats(bench: Bench) -> None:
    cases = bench.shared / "cases/motion"
    print(f"{'mm over the seat, from 2 s on':34}{'box':>7}{'mesh':>9}{'glTF':>9}")
    for body in bench.bodies():
        cells = ""
        for scene in ("chair.json", "chair_mesh.json", "chair.glb"):
            figure, gates = bench.solve(cases / "sit.bvh", bench.rig(body, cases / "sit.bvh"), "--scene", cases / scene)
            gaps = ([seat_gap_mm(figure, frame) for frame in figure.frames(2, np.inf, 4)] if has_skin(figure)
                    else [gates["contact_gap"]["value"], -gates["prop_penetration"]["value"]])
            cells += bench.cell(max(gaps, key=abs), LIMIT_MM, not has_skin(figure))
        print(f"{body:34}{cells}")


def check_pole(bench: Bench) -> None:
    subprocess.run([bench.sinew, "sample", bench.scratch], check=True, capture_output=True)
    take, script = bench.scratch / "synthetic_pole.bvh", bench.scratch / "synthetic_pole.script.json"
    objects = json.loads((bench.scratch / "synthetic_pole.scene.json").read_text())["objects"]
    pole = next(own for own in objects if own["name"] == "pole")
    heel_raise = bench.shared / "cases/motion/heel_raise.bvh"
    print(f"{'mm of skin inside':34}{'pole':>7}{'floor':>9}{'heel raise':>12}")
    for body in bench.bodies():
        if body in SHAPES:
            continue
        figure, _ = bench.solve(take, bench.rig(body, take), "--script", script)
        if not has_skin(figure):
            continue
        nearest = min(np.linalg.norm((figure.flesh(frame) - pole["position"])[:, [0, 2]], axis=1).min()
                      for frame in figure.frames(0, np.inf, 150))
        depths = [max(0, 1000 * (pole["radius"] - nearest)), floor_depth_mm(figure),
                  floor_depth_mm(bench.solve(heel_raise, bench.rig(body, take))[0])]
        print(f"{body:34}{''.join(bench.cell(depth, FLOOR_LIMIT_MM) for depth in depths)}")


def check_walks(bench: Bench) -> None:
    found = sum(len(bench.spans(bench.shared / "data/takes" / name, kind))
                for name in WALKS for kind in ("touch", "carry", "press"))
    print(f"{f'false touches in {len(WALKS)} walks and runs':34}{bench.cell(found, 0)}")


def check_judge(bench: Bench) -> None:
    """The data set's own judge, on its three shapes."""
    judge, result = bench.shared / "tools/judge_motion.py", bench.scratch / "result.bvh"
    rows = []
    for take in (bench.shared / f"data/takes/{name}.bvh" for name in UPRIGHT_TAKES):
        for shape in SHAPES:
            bench.run("retarget", take, "--body", bench.rig(shape, take), "-o", result)
            rows.append(json.loads(subprocess.check_output([sys.executable, "-B", judge, "compare", take, result])))
    print(f"{f'the judge, over {len(rows)} pairs':34}{'mean':>7}{'worst':>9}")
    for key in JUDGED:
        values = [row[key] for row in rows if key in row]
        print(f"{key:34}{np.mean(values):7.2f}{max(values):9.2f}")


def main() -> int:
    checks: dict[str, Callable[[Bench], None]] = {
        "touches": check_touches, "carries": check_carries, "partners": check_partners, "seats": check_seats,
        "pole": check_pole, "walks": check_walks, "judge": check_judge}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sinew", type=Path)
    parser.add_argument("shared", type=Path)
    parser.add_argument("--only", nargs="+", choices=checks, default=list(checks))
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(given.sinew.resolve(), given.shared.resolve(), Path(scratch))
        for name in given.only:
            checks[name](bench)
            print(flush=True)
    print(f"{bench.misses} figures, marked with !, miss their targets.")
    return int(bench.misses > 0)


if __name__ == "__main__":
    sys.exit(main())
