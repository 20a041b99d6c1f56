"""Writes the weights as src/player/estimate/network.c reads them, and the reference that a test holds it to."""
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from corpus import RATE_HZ, wander
from geometry import from_quaternion, unit
from network import Network, weight_steps
from trackers import SHAPE_COUNT, Trackers, features_of

BLOCK = 32
REFERENCE_FRAMES = 40


def floats(values: Tensor) -> bytes:
    return bytes(values.detach().numpy().astype("<f4").tobytes())


def pack_layer(weights: Tensor, biases: Tensor) -> bytes:
    """Rounds the weights in place, with a scale for each output. For each block of outputs, each input has 32 bytes, of
    which byte k of word j is for output 8k + j."""
    scales = weight_steps(weights)
    steps = (weights / scales).round()
    weights.copy_(steps * scales)
    biases.copy_(biases.half())
    blocks = steps.view(-1, 4, BLOCK // 4, weights.shape[1]).permute(0, 3, 2, 1)
    return floats(scales) + floats(biases) + bytes(blocks.numpy().astype(np.int8).tobytes())


def write_weights(network: Network, path: Path) -> None:
    """Leaves the network with the rounded weights."""
    values = network.state_dict()
    layers = ["encoder.{}", "memory.{}_ih_l0", "memory.{}_hh_l0", "decoder.{}", "last.{}", "output.{}"]
    path.write_bytes(floats(network.centres) + floats(network.gains) + b"".join(
        pack_layer(values[name.format("weight")], values[name.format("bias")]) for name in layers))


def write_reference(network: Network, path: Path) -> None:
    """The proportions, and then for each frame six made-up poses, whether each is seen, and PyTorch's outputs."""
    torch.manual_seed(0)
    places = torch.tensor([[0, 1.6, 0], [-0.3, 1, -0.2], [0.3, 1, -0.2], [0, 0.9, 0.1], [-0.1, 0.1, 0], [0.1, 0.1, 0]])
    positions = places.T[..., None, None] + 0.08 * wander(18, 1, REFERENCE_FRAMES, 0.4).unflatten(0, (3, 6))
    positions[2] -= torch.arange(REFERENCE_FRAMES) / RATE_HZ
    turns = 0.15 * wander(24, 1, REFERENCE_FRAMES, 0.5).unflatten(0, (4, 6))
    quaternions = unit(turns + torch.tensor([0, 0.3, 0, 1])[:, None, None, None])
    seen = torch.ones(6, 1, REFERENCE_FRAMES)
    seen[3, :, :10] = seen[4:, :, :20] = seen[1, :, 12:16] = seen[4, :, 30:33] = 0
    shape = network.centres[-SHAPE_COUNT:] * (1 + 0.05 * torch.randn(SHAPE_COUNT))
    network.eval()
    outputs = network(features_of(Trackers(positions, from_quaternion(quaternions), seen), shape[:, None, None]))[0]
    poses = torch.cat([positions, quaternions, seen[None]]).transpose(0, 1).flatten(0, 1)
    path.write_bytes(floats(shape) + floats(torch.cat([poses, outputs])[:, 0].T))
