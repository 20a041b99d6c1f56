"""Trains the pose estimator, and writes its weights into the source. Usage: train.py CORPUS_FOLDER"""
import sys
from pathlib import Path

import torch

from corpus import Corpus
from export import write_reference, write_weights
from learn import fit_input_scales, learn
from network import Network

STEPS, FINISHING_STEPS = 7500, 2000
ROOT = Path(__file__).resolve().parents[2]


def main() -> int:
    if len(sys.argv) != 2 or not Path(sys.argv[1], "index.tsv").is_file():
        print("Give the folder of the corpus, which holds index.tsv: see docs/estimator.md", file=sys.stderr)
        return 2
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(1)
    corpus, network = Corpus(Path(sys.argv[1])), Network()
    fit_input_scales(network, corpus)
    learn(network, corpus, STEPS, finishing=False)
    learn(network, corpus, FINISHING_STEPS, finishing=True)
    write_weights(network, ROOT / "src/player/estimate/weights.bin")
    write_reference(network, ROOT / "tests/player/network_reference.bin")
    return 0


if __name__ == "__main__":
    sys.exit(main())
