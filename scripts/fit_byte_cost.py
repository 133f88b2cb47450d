"""Fits the constants of bpecompress/_core/select/byte_cost.pyx to folders of files.

Every folder counts alike, and so does every file within one. The committed constants come from the
tuning half of `python -m benchmarks system_files`, the everyday corpus, Silesia, Canterbury, the
arrays and shapes that `python -m benchmarks cliffs --save` writes, and, twice, 5 MiB from each of
some sixty tars of Debian's packages. Never give it the reported half, or the folders corpus.
"""

import random
import sys
from pathlib import Path

import numpy as np

from bpecompress._core.select.fitting import measure_streams
from bpecompress._frames.levels import DEFAULT_LEVEL, LEVELS

SHARES = 0.23 * 1.25 ** np.arange(10)
# The percentages that are tried for each constant.
CHOICES = {
    "LEAST_EVENNESS": range(50, 100, 5),
    "LEAST_SEEN_FAR": range(5, 50, 5),
    "MOST_RECENT": range(5, 55, 5),
    "MOST_UNLIKE": range(5, 55, 5),
    "BASE": range(20, 120, 5),
    "SEEN_FAR_WEIGHT": range(-150, 1, 10),
    "RECENT_WEIGHT": range(0, 160, 10),
    "CLOSE_WEIGHT": range(0, 100, 10),
    "UNMATCHED_WEIGHT": range(0, 100, 10),
    "LEAST_SHARE": range(25, 80, 5),
}
STARTS, ROUNDS = 20, 5


def measure(folders):
    """Each feature by stream, and what each stream loses at each cost, weighted by its size."""
    features, losses = [], []
    for folder in folders:
        files = sorted(folder.iterdir())
        for file in files:
            streams = measure_streams(file.read_bytes(), LEVELS[DEFAULT_LEVEL], SHARES)
            total = sum(min(sizes) for _, sizes in streams)
            for found, sizes in streams:
                features.append(found)
                losses.append(
                    np.log(np.divide(sizes, min(sizes))) * min(sizes) / total / len(files)
                )
    by_name = {name: np.array([found[name] for found in features]) for name in features[0]}
    return by_name, np.array(losses) / len(folders)


def mean_loss(constants, found, losses):
    share = constants["BASE"] + sum(
        weight * found[name.removesuffix("_WEIGHT").lower()]
        for name, weight in constants.items()
        if name.endswith("_WEIGHT")
    )
    share = np.maximum(share, constants["LEAST_SHARE"]) / 100
    favours_rules = 100 * found["seen_far"] > np.maximum(
        constants["LEAST_EVENNESS"] * found["seen_near"], constants["LEAST_SEEN_FAR"]
    )
    favours_rules &= 100 * found["recent"] < constants["MOST_RECENT"]
    favours_rules &= 100 * found["unlike"] < constants["MOST_UNLIKE"]
    nearest = np.abs(np.log(share[:, None] / SHARES)).argmin(axis=1)
    return losses[np.arange(len(losses)), np.where(favours_rules, 0, 1 + nearest)].sum()


def descend(rng, found, losses):
    constants = {name: rng.choice(choices) for name, choices in CHOICES.items()}
    for name in [*CHOICES] * ROUNDS:
        trials = [constants | {name: choice} for choice in CHOICES[name]]
        constants = min(trials, key=lambda trial: mean_loss(trial, found, losses))
    return constants


if __name__ == "__main__":
    measured = measure([Path(name) for name in sys.argv[1:]])
    fits = [descend(random.Random(seed), *measured) for seed in range(STARTS)]
    best = min(fits, key=lambda constants: mean_loss(constants, *measured))
    for name, value in best.items():
        print(f"    {name} = {value}")
    print(f"Sizes are {mean_loss(best, *measured):.2%} over those at each stream's best cost.")
