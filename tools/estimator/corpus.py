"""The motion corpus, and random performances drawn from it: other bodies, other speeds, other paths."""
import csv
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from geometry import compose, from_quaternion, from_small_turn, length, rotate, turn_level

RATE_HZ = 30
HIPS, SPINE, CHEST, UPPER_CHEST, NECK, HEAD = range(6)
# Each is the left one, and the right one follows it.
THIGH, SHIN, FOOT, TOES, CLAVICLE, UPPER_ARM, FOREARM, HAND = range(6, 22, 2)
PARENTS = [0, 0, 1, 2, 3, 4, 0, 0, 6, 7, 8, 9, 10, 11, 3, 3, 14, 15, 16, 17, 18, 19]
MIRRORED = [joint if joint < THIGH else joint ^ 1 for joint in range(22)]
EYE_HEIGHT_M = 1.638
HELD_OUT_EVERY = 12


@dataclass
class Performance:
    """Scaled to an eye height of EYE_HEIGHT_M. The last two axes are the sequence and the frame."""
    rotations: Tensor  # 3, 3, joint
    joints: Tensor  # 3, joint
    rest: Tensor  # 3, joint; one frame
    eye: Tensor  # 3; one frame
    palms: Tensor  # 3, side; one frame
    grips: Tensor  # 3, 3, side; one frame
    contacts: Tensor  # side
    valid: Tensor  # false past the clip's end


def pair(joint: int) -> slice:
    return slice(joint, joint + 2)


def chance(share: float, count: int) -> Tensor:
    return (torch.rand(count, 1) < share).float()


def wander(channels: int, count: int, frames: int, period_s: float) -> Tensor:
    """Smooth noise of about unit size."""
    knots = torch.randn(channels, count, 1, int(frames / RATE_HZ / period_s) + 2)
    return torch.nn.functional.interpolate(knots, size=(1, frames), mode="bicubic", align_corners=True)[:, :, 0]


def place_joints(rotations: Tensor, rest: Tensor) -> Tensor:
    """From the hips."""
    joints = rotate(rotations[:, :, PARENTS], rest - rest[:, PARENTS])
    for joint in range(1, 22):
        joints[:, joint] += joints[:, PARENTS[joint]]
    return joints


def leg_length(rest: Tensor) -> Tensor:
    return rest[1, THIGH] - rest[1, FOOT]


def sole_heights(joints: Tensor, rest: Tensor) -> Tensor:
    return (joints[1, FOOT:TOES + 2] - rest[1, FOOT:TOES + 2]).amin(0)


def sampling_weight(row: dict[str, str]) -> float:
    """Salsa would be over a third of the corpus, and running and jumping almost none of it."""
    if row["subject"] in ("60", "61"):
        return 0.45
    if row["shard"] == "keyframed":
        return 0.7
    return 3.0 if any(word in row["description"] for word in ("run", "jog", "jump", "side")) else 1.0


class Corpus:
    def __init__(self, folder: Path) -> None:
        with open(folder / "index.tsv", encoding="utf-8") as index:
            rows = {row["clip"]: row for row in csv.DictReader(index, delimiter="\t")}
        shards = [np.load(path) for path in sorted(folder.glob("*.npz"))]

        def joined(key: str) -> Tensor:
            return torch.from_numpy(np.concatenate([shard[key] for shard in shards])).float()

        names = [str(name) for shard in shards for name in shard["names"]]
        self.lengths = torch.from_numpy(np.concatenate([np.diff(shard["starts"]) for shard in shards])).long()
        self.starts = self.lengths.cumsum(0) - self.lengths
        self.frame_count = int(self.lengths.sum())
        rest, eye, palms = joined("rest").permute(2, 1, 0), joined("eye").T, joined("palms").permute(2, 1, 0)
        scale = EYE_HEIGHT_M / (rest[1, HEAD] + eye[1])
        self.rest, self.eye, self.palms = rest * scale, eye * scale, palms[:3] * scale
        self.grips = from_quaternion(palms[3:])
        self.frames = self.tabulate(joined("rotations").permute(2, 1, 0),
                                    joined("hips").T * scale.repeat_interleave(self.lengths))
        self.is_held_out = torch.arange(len(names)) % HELD_OUT_EVERY == HELD_OUT_EVERY // 2
        self.weights = torch.tensor([sampling_weight(rows[name]) for name in names]) * (self.lengths + RATE_HZ)
        copies = [rows[name]["copy"] for name in names]
        self.rig_weights = torch.tensor([1 / copies.count(copy) for copy in copies])

    def tabulate(self, quaternions: Tensor, hips: Tensor) -> Tensor:
        """A row a frame: rotations, hips, the lower sole's height and each foot's speed. Then all again, mirrored."""
        rest = self.rest.repeat_interleave(self.lengths, 2)
        joints = place_joints(from_quaternion(quaternions), rest) + hips[:, None]
        feet = joints[:, FOOT:TOES + 2]
        steps = length(feet.roll(-1, 2) - feet.roll(1, 2)) * RATE_HZ / 2
        steps[:, self.starts] = steps[:, self.starts + 1]
        steps[:, self.starts + self.lengths - 1] = steps[:, self.starts + self.lengths - 2]
        speeds, soles = torch.minimum(steps[:2], steps[2:]), sole_heights(joints, rest)[None]
        mirrored = quaternions[:, MIRRORED] * torch.tensor([1, -1, -1, 1])[:, None, None]
        halves = [[from_quaternion(quaternions).flatten(0, 2), hips, soles, speeds],
                  [from_quaternion(mirrored).flatten(0, 2), hips * torch.tensor([[-1], [1], [1]]), soles,
                   speeds.flip(0)]]
        return torch.cat([torch.cat(half).T for half in halves]).contiguous()

    def read(self, clips: Tensor, times: Tensor, is_mirrored: Tensor) -> Tensor:
        last = (self.lengths[clips] - 1)[:, None]
        times = torch.minimum(times.clamp(min=0), last - 1e-3)
        rows = (times.long() + self.starts[clips, None] + is_mirrored.long() * self.frame_count).flatten()
        before, after = self.frames.index_select(0, rows), self.frames.index_select(0, rows + 1)
        values = before.lerp_(after, times.frac().view(-1, 1))
        return values.T.contiguous().view(-1, *times.shape)

    def held_out(self) -> Performance:
        """The clips that training never sees, as they are, up to 12 s of each."""
        clips = self.is_held_out.nonzero()[:, 0]
        times = torch.arange(12.0 * RATE_HZ).expand(len(clips), -1)
        values = self.read(clips, times, torch.zeros(1))
        return self.perform(values, clips, self.rest[..., clips, None], self.eye[:, clips, None],
                            times < self.lengths[clips, None])

    def perform(self, values: Tensor, clips: Tensor, rest: Tensor, eye: Tensor, valid: Tensor) -> Performance:
        rotations, (hips, soles, speeds) = values[:198].unflatten(0, (3, 3, 22)), values[198:].split([3, 1, 2])
        stride = leg_length(rest) / leg_length(self.rest[..., clips, None])
        joints = place_joints(rotations, rest)
        hips = hips * stride
        hips[1] = soles[0] * stride - sole_heights(joints, rest)
        travel = length(hips.diff(dim=2, prepend=2 * hips[..., :1] - hips[..., 1:2])) * RATE_HZ
        contacts = torch.sigmoid((0.22 + 0.12 * travel - speeds) / 0.05)
        return Performance(rotations, joints + hips[:, None], rest, eye, self.palms[..., clips, None],
                           self.grips[..., clips, None], contacts, valid)

    def random_bodies(self, clips: Tensor) -> tuple[Tensor, Tensor]:
        """Any motion goes on any rig, or the network would tell the performer from the proportions."""
        count = len(clips)
        others, share = torch.multinomial(self.rig_weights, count, True), torch.rand(count).mul(1.6).clamp(max=1)
        rest = self.rest[..., clips].lerp(self.rest[..., others], share)
        eye = self.eye[:, clips].lerp(self.eye[:, others], share) + torch.randn(3, count) * torch.tensor(
            [[0], [0.015], [0.015]])
        left = [min(joint, MIRRORED[joint]) for joint in range(22)]
        offsets = (rest - rest[:, PARENTS]) * (1 + 0.06 * torch.randn(22, count))[left]
        offsets[:, SHIN:FOOT + 2] *= 1 + 0.04 * torch.randn(count)
        offsets[0, pair(THIGH)] *= 1 + 0.12 * torch.randn(count)
        for joint in range(1, 22):
            offsets[:, joint] += offsets[:, PARENTS[joint]]
        offsets[1] += rest[1, FOOT] * (1 + 0.15 * torch.randn(count)) - offsets[1, FOOT]
        # Rigs disagree most on where the trunk's joints lie.
        offsets[1:, :HEAD + 1] += torch.randn(2, HEAD + 1, count) * torch.tensor([0.025, 0.013])[:, None, None]
        upper = [*range(SPINE, HEAD + 1), *range(CLAVICLE, 22)]
        offsets[2, upper] += (offsets[1, upper] - offsets[1, THIGH]) * 0.06 * torch.randn(count)
        offsets[1:, pair(CLAVICLE)] += torch.randn(2, 1, count) * 0.025
        offsets[0, pair(CLAVICLE)] *= 1.5 * torch.rand(count)
        scale = EYE_HEIGHT_M / (offsets[1, HEAD] + eye[1])
        return (offsets * scale)[..., None], (eye * scale)[..., None]

    def random_stretches(self, count: int, frames: int, speeds: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        clips = torch.multinomial(self.weights * ~self.is_held_out, count, True)
        last = (self.lengths[clips] - 1)[:, None]
        first = torch.rand(count, 1) * (last - 0.7 * frames * speeds.abs()).clamp(min=0)
        times = first + torch.arange(frames) * speeds.abs()
        values = self.read(clips, torch.where(speeds < 0, last - times, times), chance(0.5, count))
        values[-2:] *= speeds.abs()
        return values, clips, times <= last

    def random_performance(self, count: int, frames: int) -> Performance:
        speeds = (0.16 * torch.randn(count, 1)).exp() * (1 - 2 * chance(0.06, count))
        values, clips, valid = self.random_stretches(count, frames, speeds)
        rotations = values[:198].unflatten(0, (3, 3, 22))
        # Players often stand still and move only their arms and head, or walk with their hands in use.
        busy = count // 5
        stands = (values[-2:, :busy, :1].amax(0) < 0.2) & (torch.rand(busy, 1) < 0.7)
        values[:, :busy] = torch.where(stands, values[:, :busy, :1], values[:, :busy])
        donor = self.random_stretches(busy, frames, speeds[:busy] * 1.2)[0][:198].unflatten(0, (3, 3, 22))
        change = compose(rotations[:, :, UPPER_CHEST, :busy], donor[:, :, UPPER_CHEST].transpose(0, 1))
        rotations[:, :, CLAVICLE:, :busy] = compose(change[:, :, None], donor[:, :, CLAVICLE:])
        vary_arms(rotations)
        # A person stands balanced however their rig leans at rest. Postures differ too, and players look about a lot.
        rest, eye = self.random_bodies(clips)
        leans = torch.randn(3, HEAD + 1, count, 1) * torch.tensor([0.05, 0.01, 0.01])[:, None, None, None]
        leans[0, NECK:] *= 2.5
        leans[0, :HEAD] += lean_of(self.rest[..., clips, None]) - lean_of(rest)
        rotations[:, :, :HEAD + 1] = compose(rotations[:, :, :HEAD + 1], from_small_turn(leans))
        looks = wander(3, count, frames, 0.9) * torch.tensor([0.25, 0.4, 0.05])[:, None, None] * chance(0.3, count)
        rotations[:, :, pair(NECK)] = compose(rotations[:, :, pair(NECK)],
                                              from_small_turn(torch.stack([looks * 0.4, looks], 1)))
        bend_path(rotations, values[198:201])
        return self.perform(values, clips, rest, eye, valid)


def lean_of(rest: Tensor) -> Tensor:
    """Of the whole trunk, about X."""
    return torch.atan2(rest[2, HEAD] - rest[2, THIGH], rest[1, HEAD] - rest[1, THIGH])


def vary_arms(rotations: Tensor) -> None:
    """Each person carries their arms in their own way."""
    chest, count = rotations[:, :, UPPER_CHEST, None], rotations.shape[3]
    for first in (UPPER_ARM, FOREARM):
        habit = from_small_turn(torch.randn(3, 2, count, 1) * 0.15 * torch.rand(count, 1))
        turn = compose(compose(chest, habit), chest.transpose(0, 1))
        for joint in range(first, HAND + 1, 2):
            rotations[:, :, pair(joint)] = compose(turn, rotations[:, :, pair(joint)])


def bend_path(rotations: Tensor, hips: Tensor) -> None:
    """Most of the corpus's walks are straight. This turns some of them, by so much a metre."""
    count, frames = hips.shape[1:]
    steps = hips.diff(dim=2, prepend=hips[..., :1])
    yaw = (length(steps) * wander(1, count, frames, 1.5)[0] * 0.5 * chance(0.35, count)).cumsum(1)
    rotations[:] = turn_level(yaw.cos(), yaw.sin(), rotations)
    hips[:] = hips[..., :1] + turn_level(yaw.cos(), yaw.sin(), steps).cumsum(2)
