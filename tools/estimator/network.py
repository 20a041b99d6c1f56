"""The network, and what its outputs mean. src/player/estimate/network.c runs the same one."""
import torch
from torch import Tensor, nn

from corpus import (CHEST, CLAVICLE, FOOT, FOREARM, HEAD, HIPS, NECK, SHIN, SPINE, THIGH, TOES, UPPER_ARM, UPPER_CHEST,
                    Performance, pair)
from geometry import from_axes, length, rotate, turn_level, unit
from trackers import SHAPE_COUNT

INPUTS, ENCODED, MEMORY, DECODED, LAST, OUTPUTS = 182, 160, 96, 160, 128, 64
MOST_INPUT, MOST_SHAPE_INPUT = 8.0, 1.25
# The outputs are 20 vectors, and then a logit for each foot's contact. First come the Y and Z axes of these bones:
TURNED = [HIPS, SPINE, UPPER_CHEST, NECK, FOOT, FOOT + 1]
# Then the directions of these, each to the next joint:
AIMED = [CLAVICLE, CLAVICLE + 1, UPPER_ARM, UPPER_ARM + 1, THIGH, THIGH + 1, SHIN, SHIN + 1]
AT_REST = [0, 1, 0, 0, 0, 1] * 6 + [-1, 0, 0, 1, 0, 0] + [0, -1, 0] * 6 + [0] * 4
SCORED = [HIPS, SPINE, CHEST, UPPER_CHEST, NECK, *range(THIGH, FOREARM + 2)]


class Network(nn.Module):  # type: ignore[misc]  # mypy runs without PyTorch
    centres: Tensor
    gains: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.register_buffer("centres", torch.zeros(INPUTS))
        self.register_buffer("gains", torch.ones(INPUTS))
        self.encoder = nn.Linear(INPUTS, ENCODED)
        self.memory = nn.GRU(ENCODED, MEMORY)
        self.decoder = nn.Linear(ENCODED + MEMORY, DECODED)
        self.last = nn.Linear(DECODED, LAST)
        self.output = nn.Linear(LAST, OUTPUTS)
        with torch.no_grad():
            self.output.weight *= 0.1
            self.output.bias.copy_(torch.tensor(AT_REST))

    def forward(self, features: Tensor, state: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """From (feature, sequence, frame) to (output, sequence, frame), and the last state."""
        inputs = ((features.permute(2, 1, 0).contiguous() - self.centres) * self.gains).clamp_(-MOST_INPUT, MOST_INPUT)
        inputs[..., -SHAPE_COUNT:].clamp_(-MOST_SHAPE_INPUT, MOST_SHAPE_INPUT)
        encoded = self.encoder(inputs).relu_()
        if self.training:
            # Dropout, with one mask for a whole sequence.
            encoded = encoded * (torch.rand(encoded.shape[1:]) > 0.08).div(0.92)
        remembered, last_state = self.memory(encoded, state)
        decoded = self.last(self.decoder(torch.cat([encoded, remembered], 2)).relu_()).relu_()
        return self.output(decoded).permute(2, 1, 0).contiguous(), last_state


def weight_steps(weights: Tensor) -> Tensor:
    """What each row is rounded to a multiple of. It leaves under four bits a weight, once they are compressed."""
    share = 0.1 if len(weights) == OUTPUTS else 0.33
    spread, largest = weights.square().mean(1, keepdim=True).sqrt(), weights.abs().amax(1, keepdim=True)
    return torch.maximum(spread * share, largest / 120).bfloat16().float()


def pose_of(outputs: Tensor, heading: Tensor, motion: Performance) -> tuple[Tensor, Tensor]:
    """The rotations of TURNED, and the SCORED joints from the head's. As in the player, both chests are one link."""
    vectors = turn_level(heading[0], heading[1], outputs[:60].unflatten(0, (20, 3)).transpose(0, 1))
    axes, aims = vectors.split([12, 8], 1)
    turns = from_axes(*axes.unflatten(1, (6, 2)).unbind(2))
    hips, spine, chest, neck, feet = turns.split([1, 1, 1, 1, 2], 2)
    rest = motion.rest
    ends = [joint + 2 for joint in AIMED]
    clavicles, arms, thighs, shins = (unit(aims) * length(rest[:, ends] - rest[:, AIMED])).split(2, 1)

    def hang(at: Tensor, turn: Tensor, origin: int, joints: list[int]) -> tuple[Tensor, ...]:
        return tuple((at + rotate(turn, rest[:, joints] - rest[:, origin, None])).split(1, 1))

    at_neck, = hang(torch.zeros(1), neck, HEAD, [NECK])
    at_chest, at_upper_chest, *roots = hang(at_neck, chest, NECK, [CHEST, UPPER_CHEST, CLAVICLE, CLAVICLE + 1])
    at_spine, = hang(at_chest, spine, CHEST, [SPINE])
    at_hips, *sockets = hang(at_spine, hips, SPINE, [HIPS, THIGH, THIGH + 1])
    knees, shoulders = torch.cat(sockets, 1) + thighs, torch.cat(roots, 1) + clavicles
    toes = knees + shins + rotate(feet, rest[:, pair(TOES)] - rest[:, pair(FOOT)])
    return turns, torch.cat([at_hips, at_spine, at_chest, at_upper_chest, at_neck, *sockets, knees, knees + shins, toes,
                             *roots, shoulders, shoulders + arms], 1)


def errors_of(outputs: Tensor, heading: Tensor, motion: Performance) -> tuple[Tensor, Tensor]:
    """Of the axes and of the joints. The outputs are for one frame later, which pays for smoothing them."""
    turns, joints = pose_of(outputs[..., :-1], heading[..., :-1], motion)
    real = motion.joints[..., 1:]
    return turns[:, 1:] - motion.rotations[:, 1:, TURNED, :, 1:], joints - (real[:, SCORED] - real[:, HEAD, None])


def loss_of(outputs: Tensor, heading: Tensor, motion: Performance, jerk_weight: float) -> Tensor:
    axes, joints = errors_of(outputs, heading, motion)
    changes = joints.diff(dim=-1)
    ankles = SCORED.index(FOOT)
    contact = nn.functional.binary_cross_entropy_with_logits(outputs[60:62, :, :-1], motion.contacts[..., 1:],
                                                             reduction="none")
    by_frame = (length(joints).mean(0) + 0.04 * length(axes).mean((0, 1)) + 0.03 * contact.mean(0) +
                0.2 * joints[1, ankles:ankles + 4].abs().mean(0))
    valid = motion.valid[:, 1:]
    # The first frames cannot know the speed, and may jump as they learn it.
    smoothness = 1.5 * length(changes).mean(0)[:, 3:] + 3 * length(changes.diff(dim=-1)).mean(0)[:, 2:]
    if jerk_weight > 0:
        smoothness += jerk_weight * length((joints + motion.joints[:, SCORED, :, 1:]).diff(n=3, dim=-1)).mean(0)[:, 1:]
    return ((by_frame * valid).sum() + (smoothness * valid[:, 4:]).sum()) / valid.sum()
