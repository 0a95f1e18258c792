"""Time an exact search with numpy, and compare its similarities with Tercet's."""

import json
import sys
import time

import numpy as np
from threadpoolctl import threadpool_info

CHUNK = 256  # queries at a time


def nearest(examples: np.ndarray, queries: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each query's k nearest examples and their similarities, best first."""
    scores = queries @ examples.T
    best = np.argpartition(scores, -k, axis=1)[:, -k:]
    best = np.take_along_axis(best, np.argsort(-np.take_along_axis(scores, best, axis=1), axis=1), axis=1)
    return best, np.take_along_axis(scores, best, axis=1)


def main() -> None:
    job = json.load(sys.stdin)
    examples, queries = (np.fromfile(job[name], dtype="<f4").reshape(-1, job["dim"]) for name in ("examples", "queries"))
    started = time.perf_counter()
    found = [nearest(examples, queries[first : first + CHUNK], job["k"])[1] for first in range(0, len(queries), CHUNK)]
    seconds = time.perf_counter() - started
    difference = float(np.abs(np.concatenate(found).ravel() - job["similarities"]).max())
    blas = next(library for library in threadpool_info() if library["user_api"] == "blas")
    kernel = f"{blas['internal_api']} {blas['version']} ({blas.get('architecture')} kernel)"
    json.dump({"seconds": seconds, "difference": difference, "kernel": kernel}, sys.stdout)


if __name__ == "__main__":
    main()
