"""Writes the clips that training never sees as BVH takes, on which to choose the settings of the C code.
Usage: held_out.py CORPUS_FOLDER OUT_FOLDER"""
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
import torch

from corpus import HELD_OUT_EVERY, PARENTS, RATE_HZ
from geometry import compose, from_quaternion, unit

LIMBS = ["UpperLeg", "LowerLeg", "Foot", "Toes", "Shoulder", "UpperArm", "LowerArm", "Hand"]
NAMES = ["hips", "spine", "chest", "upperChest", "neck", "head",
         *(side + limb for limb in LIMBS for side in ("left", "right"))]
ENDS_M = {"head": (0, 0.2, 0), "leftToes": (0, 0, -0.06), "rightToes": (0, 0, -0.06), "leftHand": (-0.18, 0, 0),
          "rightHand": (0.18, 0, 0)}
# Straight lines between the corpus's frames would jolt the trackers 30 times a second.
UPSAMPLING = 4
Array = NDArray[np.float64]


def hierarchy(joint: int, rest: Array, order: list[int]) -> str:
    """Appends the joints to `order` as they are written."""
    order.append(joint)
    children = [hierarchy(child, rest, order) for child in range(1, len(NAMES)) if PARENTS[child] == joint]
    inside = "".join(children) or "End Site\n{{\nOFFSET {} {} {}\n}}\n".format(*ENDS_M[NAMES[joint]])
    kind, channels = ("JOINT", "3") if joint else ("ROOT", "6 Xposition Yposition Zposition")
    x, y, z = rest[joint] - rest[PARENTS[joint]]
    return (f"{kind} {NAMES[joint]}\n{{\nOFFSET {x:f} {y:f} {z:f}\n"
            f"CHANNELS {channels} Yrotation Xrotation Zrotation\n{inside}}}\n")


def upsampled(values: Array) -> torch.Tensor:
    """From frames on the first axis to more of them on the last, by cubics."""
    rows = torch.from_numpy(values).flatten(1).T[None, :, None]
    size = (1, (len(values) - 1) * UPSAMPLING + 1)
    smooth: torch.Tensor = torch.nn.functional.interpolate(rows, size=size, mode="bicubic", align_corners=True)
    return smooth.reshape(*values.shape[1:], -1)[..., UPSAMPLING:-UPSAMPLING]


def write_take(path: Path, rest: Array, hips: Array, quaternions: Array) -> None:
    world = from_quaternion(unit(upsampled(quaternions).transpose(0, 1)))
    local = compose(world[:, :, PARENTS].transpose(0, 1), world)
    local[:, :, 0] = world[:, :, 0]
    angles = torch.stack([local[0, 2].atan2(local[2, 2]), -local[1, 2].clamp(-1, 1).asin(),
                          local[1, 0].atan2(local[1, 1])], 1).rad2deg()
    order: list[int] = []
    header = "HIERARCHY\n" + hierarchy(0, rest, order)
    frames = torch.cat([upsampled(hips), angles[order].flatten(0, 1)]).T.numpy()
    np.savetxt(path, frames, "%.5f", comments="",
               header=f"{header}MOTION\nFrames: {len(frames)}\nFrame Time: {1 / RATE_HZ / UPSAMPLING:.7f}")


def main() -> int:
    if len(sys.argv) != 3:
        print(__doc__, file=sys.stderr)
        return 2
    shards = [dict(np.load(path)) for path in sorted(Path(sys.argv[1]).glob("*.npz"))]
    clips = [(shard, index) for shard in shards for index in range(len(shard["names"]))]
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    for shard, index in clips[HELD_OUT_EVERY // 2::HELD_OUT_EVERY]:
        frames = slice(*shard["starts"][index:index + 2])
        write_take(Path(sys.argv[2], f"{shard['names'][index]}.bvh"), shard["rest"][index],
                   shard["hips"][frames].astype(float), shard["rotations"][frames].astype(float))
    return 0


if __name__ == "__main__":
    sys.exit(main())
