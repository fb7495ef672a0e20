"""Train a model: `python train.py --help`."""

import sys

from s2s.cli import main

if __name__ == "__main__":
    sys.exit(main(["train", *sys.argv[1:]]))
