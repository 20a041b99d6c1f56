"""The trackers that a performer would have worn, and the network's inputs. src/player/estimate/features.c computes the
same inputs, and a test holds the two together."""
from dataclasses import dataclass

import torch
from torch import Tensor

from corpus import (CHEST, CLAVICLE, FOOT, FOREARM, HAND, HEAD, HIPS, NECK, SHIN, SPINE, THIGH, TOES, UPPER_ARM,
                    Performance, chance, pair)
from geometry import compose, cross, from_small_turn, length, rotate, turn_level, unit

# Each fading mean follows the one before it, by this share a frame.
MEMORY_SHARES = (0.3, 0.15, 0.08)
SHAPE_COUNT = 23


@dataclass
class Trackers:
    """The head, both hands, the hips and both feet. The last two axes are the sequence and the frame."""
    positions: Tensor  # 3, tracker
    rotations: Tensor  # 3, 3, tracker
    seen: Tensor  # tracker; 0 or 1


def pelvis_of(joints: Tensor) -> Tensor:
    return joints[:, pair(THIGH)].mean(1)


def exact_trackers(motion: Performance, points: int) -> Trackers:
    turns, joints = motion.rotations, motion.joints
    eye = joints[:, HEAD] + rotate(turns[:, :, HEAD], motion.eye)
    palms = joints[:, pair(HAND)] + rotate(turns[:, :, pair(HAND)], motion.palms)
    positions = torch.cat([eye[:, None], palms, pelvis_of(joints)[:, None], joints[:, pair(FOOT)]], 1)
    rotations = torch.cat([turns[:, :, HEAD, None], compose(turns[:, :, pair(HAND)], motion.grips),
                           turns[:, :, HIPS, None], turns[:, :, pair(FOOT)]], 2)
    return Trackers(positions, rotations, (torch.arange(6) < points).float()[:, None, None].expand_as(positions[0]))


def worn_trackers(motion: Performance) -> Trackers:
    """In any combination, held and calibrated a little off, late, noisy, and now and then lost."""
    exact = exact_trackers(motion, 6)
    count, frames = motion.valid.shape

    def each(head: float, hand: float, body: float) -> Tensor:
        return torch.tensor([head, hand, hand, body, body, body])[:, None, None]

    # Some controllers point along a sword or a gun, far from any grip pose.
    askew = each(0.02, 0.2, 0.05) + each(0, 0.6, 0) * chance(0.15, count)
    rotations = compose(exact.rotations, from_small_turn(torch.randn(3, 6, count, 1) * askew))
    positions = exact.positions + rotate(rotations, torch.randn(3, 6, count, 1) * each(0, 0.012, 0.006))
    late = torch.rand(6, count, 1) * each(0, 0.4, 0.8) * chance(0.3, count)
    positions = positions - late * positions.diff(dim=-1, prepend=positions[..., :1])
    rotations = rotations - late * rotations.diff(dim=-1, prepend=rotations[..., :1])
    positions += torch.randn(positions.shape) * 0.003 * torch.rand(count, 1) * chance(0.5, count)
    positions[1] += 0.018 * torch.randn(count, 1)
    kits = torch.tensor([[1, 1, 1, 0, 0, 0], [1, 1, 1, 1, 0, 0], [1, 1, 1, 1, 1, 1], [1, 1, 1, 0, 1, 1],
                         [1, 1, 1, 1, 1, 0], [1, 1, 1, 1, 0, 1], [1, 1, 1, 0, 1, 0], [1, 1, 1, 0, 0, 1]])
    worn = kits[torch.multinomial(torch.tensor([50.0, 27, 14, 5, 1, 1, 1, 1]), count, True)].T[..., None]
    away = (torch.arange(frames) - frames * torch.rand(6, count, 1)).abs() < frames * torch.rand(6, count, 1) ** 2
    return Trackers(positions, rotations, (worn * ~(away & (torch.rand(6, count, 1) < each(0, 0.05, 0.08)))).float())


def heading_of(trackers: Trackers) -> Tensor:
    """The cosine and the sine of the head's twist about the vertical."""
    head = trackers.rotations[:, :, 0]
    return unit(torch.stack([head[0, 0] + head[2, 2], head[0, 2] - head[2, 0]]))


def shape_of(motion: Performance) -> Tensor:
    """The body's proportions, from its right side."""
    rest = motion.rest

    def offset(joint: int, parent: int) -> Tensor:
        return rest[:, joint] - rest[:, parent]

    trunk = [rest[:, SPINE] - pelvis_of(rest), offset(CHEST, SPINE), offset(NECK, CHEST), offset(HEAD, NECK),
             motion.eye]
    bones = [(FOREARM, UPPER_ARM), (HAND, FOREARM), (SHIN, THIGH), (FOOT, SHIN)]
    return torch.cat([part[1:] for part in trunk] + [offset(CLAVICLE + 1, CHEST), offset(UPPER_ARM + 1, CLAVICLE + 1)] +
                     [length(offset(joint + 1, parent + 1))[None] for joint, parent in bones] +
                     [offset(THIGH + 1, THIGH)[:1] / 2, rest[1:2, FOOT + 1], offset(TOES + 1, FOOT + 1)[2:]])


def fading_means(values: Tensor, continues: Tensor) -> Tensor:
    """(3, mean, ...). A tracker that was not there a frame ago starts them afresh."""
    by_frame, keeps = values.movedim(-1, 0).contiguous(), continues.movedim(-1, 0).contiguous()
    means = []
    for share in MEMORY_SHARES:
        by_frame, kept = by_frame.clone(), keeps * (1 - share)
        for frame in range(1, len(by_frame)):
            by_frame[frame].lerp_(by_frame[frame - 1], kept[frame])
        means.append(by_frame.movedim(0, -1))
    return torch.stack(means, 1).contiguous()


def features_of(trackers: Trackers, shape: Tensor) -> Tensor:
    """(feature, sequence, frame), in the head's heading. Other trackers' motions are taken against the head's."""
    positions, rotations, seen = trackers.positions, trackers.rotations, trackers.seen
    cosine, sine = heading_of(trackers)
    continues = seen * seen.roll(1, -1)
    continues[..., 0] = 0
    means = fading_means(torch.cat([positions, rotations[:, 2, :1]], 1), torch.cat([continues, continues[:1]]))
    moves = positions[:, None] - torch.cat([positions.roll(1, -1)[:, None], means[:, :, :6]], 1)
    moves[:, :, 1:] -= moves[:, :, :1]
    spins = cross(rotations.roll(1, -1), rotations).sum(1, keepdim=True)
    places = positions - positions[:, :1]
    places[1, 0] = positions[1, 0]
    vectors = torch.cat([torch.cat([places[:, None], rotations[:, 1:]], 1) * seen,
                         torch.cat([spins, moves], 1) * continues], 1)
    vectors = torch.cat([vectors.transpose(1, 2).flatten(1, 2), means[:, :, 6]], 1)
    return torch.cat([turn_level(cosine, -sine, vectors).transpose(0, 1).flatten(0, 1), continues[:1], seen[1:],
                      shape.expand(-1, -1, seen.shape[-1])])
