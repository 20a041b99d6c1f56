"""Trains the pose estimator, and writes its weights into the source."""
import argparse
import sys
from pathlib import Path

import torch

from corpus import Corpus
from export import write_reference, write_weights
from learn import fit_input_scales, learn
from network import Network

STEPS, FINISHING_SHARE = 9500, 2000 / 9500
ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    if not (arguments.corpus / "index.tsv").is_file():
        parser.error("give the folder of the corpus, which holds index.tsv: see docs/estimator.md")
    finishing_steps = round(arguments.steps * FINISHING_SHARE)
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    corpus, network = Corpus(arguments.corpus), Network()
    fit_input_scales(network, corpus)
    learn(network, corpus, arguments.steps - finishing_steps, finishing=False)
    learn(network, corpus, finishing_steps, finishing=True)
    write_weights(network, ROOT / "src/player/estimate/weights.bin")
    write_reference(network, ROOT / "tests/player/network_reference.bin")
    return 0


if __name__ == "__main__":
    sys.exit(main())
