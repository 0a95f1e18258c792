"""Time some bootstrap resamples of mean Cohen's κ, Fleiss' κ and Krippendorff's α."""

import json
import sys
import time
from itertools import combinations

import krippendorff
import numpy as np
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa


def figures(answers: np.ndarray, counts: np.ndarray) -> list[float]:
    """Both have a row for each item: answers has a column for each coder, and counts for each category."""
    n = counts.shape[1]
    tables = (np.bincount(a * n + b, minlength=n * n).reshape(n, n) for a, b in combinations(answers.T, 2))
    return [
        float(np.mean([cohens_kappa(table, return_results=False) for table in tables])),
        float(fleiss_kappa(counts)),
        float(krippendorff.alpha(value_counts=counts, level_of_measurement="nominal")),
    ]


def main() -> None:
    job = json.load(sys.stdin)
    answers = np.array(job["answers"])
    counts, _ = aggregate_raters(answers, n_cat=job["categories"])
    whole, random = figures(answers, counts), np.random.default_rng(1)
    started = time.perf_counter()
    for _ in range(job["resamples"]):
        drawn = random.integers(len(answers), size=len(answers))
        figures(answers[drawn], counts[drawn])
    json.dump({"seconds": time.perf_counter() - started, "figures": whole}, sys.stdout)


if __name__ == "__main__":
    main()
