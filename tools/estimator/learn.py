"""The training loop."""
import time
from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor

from corpus import Corpus, Performance
from geometry import length
from network import MEMORY, Network, errors_of, loss_of, weight_steps
from trackers import SHAPE_COUNT, exact_trackers, features_of, heading_of, shape_of, worn_trackers

SEQUENCES, FRAMES = 56, 56
MATRIX_RATE, OTHER_RATE, WEIGHT_DECAY, MOMENTUM = 0.006, 0.002, 0.05, 0.9
FINISHING_PACE, FINISHING_JERK_WEIGHT = 0.335, 1.5
HEAD_HEIGHT_INPUT = 1


def orthogonalised(matrix: Tensor) -> Tensor:
    """By the Newton-Schulz iteration of Muon (Jordan et al., 2024)."""
    is_tall = matrix.shape[0] > matrix.shape[1]
    wide = (matrix.T if is_tall else matrix) / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), wide, beta=3.4445)
    return wide.T if is_tall else wide


def fit_input_scales(network: Network, corpus: Corpus) -> None:
    """An absent tracker's inputs stay zero, so only the proportions and the head's height are centred."""
    motion = corpus.random_performance(600, FRAMES)
    features = features_of(worn_trackers(motion), shape_of(motion)).flatten(1)
    centred = [HEAD_HEIGHT_INPUT, *range(-SHAPE_COUNT, 0)]
    network.centres[centred] = features[centred].mean(1)
    spreads = ((features - network.centres[:, None]).square().sum(1) / (features != 0).sum(1).clamp(min=1)).sqrt()
    network.gains[:] = 1 / spreads.clamp(min=0.008)
    network.gains[-SHAPE_COUNT:] *= 0.5


def held_out_errors_cm(network: Network, motion: Performance) -> list[float]:
    """From 3, 4 and 6 points, over 22 joints, of which the head and the wrists count as exact."""
    network.eval()
    errors = []
    with torch.no_grad():
        for points in (3, 4, 6):
            trackers = exact_trackers(motion, points)
            outputs = network(features_of(trackers, shape_of(motion)))[0]
            by_frame = length(errors_of(outputs, heading_of(trackers), motion)[1]).sum(0) / 22
            valid = motion.valid[:, 1:]
            errors.append(round(100 * float(((by_frame * valid).sum(1) / valid.sum(1)).mean()), 2))
    return errors


@contextmanager
def rounded(weights: list[Tensor]) -> Iterator[None]:
    """Gradients are taken at the rounded weights, and applied to the exact ones."""
    exact = [matrix.data for matrix in weights]
    for matrix in weights:
        steps = weight_steps(matrix.data)
        matrix.data = (matrix.data / steps).round() * steps
    yield
    for matrix, values in zip(weights, exact):
        matrix.data = values


def pace_of(progress: float, finishing: bool) -> float:
    """The share of the full learning rate, which finishing takes on down from where the rest left it."""
    return FINISHING_PACE * (1 - progress) + 0.003 if finishing else 1.31 - (1.31 - FINISHING_PACE) * progress


def learn(network: Network, corpus: Corpus, steps: int, finishing: bool) -> None:
    """Finishing goes slower, with the weights as they will be stored, and with a penalty on jerk."""
    held_out = corpus.held_out()
    to_round: list[Tensor] = [p for p in network.parameters() if p.ndim == 2 and finishing]
    matrices = [p for name, p in network.named_parameters() if p.ndim == 2 and not name.startswith("output")]
    others = torch.optim.AdamW([p for p in network.parameters() if all(p is not m for m in matrices)], weight_decay=0)
    momenta = [torch.zeros_like(matrix) for matrix in matrices]
    state = torch.zeros(1, SEQUENCES, MEMORY)
    for step in range(1, steps + 1):
        network.train()
        motion = corpus.random_performance(SEQUENCES, FRAMES)
        trackers = worn_trackers(motion)
        network.zero_grad()
        with rounded(to_round):
            # Some sequences start from another's last state, so that the memory learns to recover from anything.
            outputs, state = network(features_of(trackers, shape_of(motion)),
                                     state.detach().roll(7, 1) * (torch.rand(SEQUENCES, 1) < 0.3))
            loss = loss_of(outputs, heading_of(trackers), motion, FINISHING_JERK_WEIGHT * finishing)
            torch.autograd.backward(loss)
        torch.nn.utils.clip_grad_norm_(network.parameters(), 0.5)
        pace = min(step / 30, 1, pace_of(step / steps, finishing))
        others.param_groups[0]["lr"] = OTHER_RATE * pace
        others.step()
        with torch.no_grad():
            for matrix, momentum in zip(matrices, momenta):
                assert matrix.grad is not None
                update = orthogonalised(matrix.grad.lerp(momentum.lerp_(matrix.grad, 1 - MOMENTUM), MOMENTUM))
                matrix *= 1 - MATRIX_RATE * pace * WEIGHT_DECAY
                matrix -= MATRIX_RATE * pace * max(1, matrix.shape[0] / matrix.shape[1]) ** 0.5 * update
        if step % max(steps // 20, 50) == 0 or step == steps:
            with rounded(to_round):
                errors = held_out_errors_cm(network, held_out)
            print(f"step {step}, {time.process_time():.0f} s: loss {loss.item():.4f}, held out {errors} cm", flush=True)
