"""Run scikit-learn's TF-IDF models on the folds of one of Tercet's runs, and print both sides' mean macro-F1.

    tercet evaluate PROJECT --train FILE --models tfidf-logistic,tfidf-svm
    tercet models show PROJECT RUN --predictions > predictions.csv
    python scripts/reference/tfidf_peer.py FILE predictions.csv

FILE has the columns id, role and text. As in Tercet, the n-grams are counted once, the folds run in parallel, and an
item can only get a code that its role has.
"""

import resource
import sys
import time

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.svm import LinearSVC
from threadpoolctl import threadpool_limits

MODELS = {"tfidf-logistic": LogisticRegression, "tfidf-svm": LinearSVC}


def fold_f1(name: str, counts: csr_matrix, items: pd.DataFrame, fold: int) -> float:
    held = (items.fold == fold).to_numpy()
    counts = counts[:, counts[~held].getnnz(axis=0) > 0]
    idf = TfidfTransformer()
    model = MODELS[name](class_weight="balanced").fit(
        idf.fit_transform(counts[~held]), items.code[~held]
    )
    scores = model.decision_function(idf.transform(counts[held]))
    allowed = (
        pd.crosstab(items.role, items.code)
        .loc[items.role[held], model.classes_]
        .to_numpy()
        > 0
    )
    predicted = model.classes_[np.where(allowed, scores, -np.inf).argmax(axis=1)]
    return float(f1_score(items.code[held], predicted, average="macro"))


def main() -> None:
    talk, run = (
        pd.read_csv(path, keep_default_na=False, dtype=str) for path in sys.argv[1:3]
    )
    items = (
        run[run.test == ""]
        .merge(talk[["id", "role", "text"]], on="id")
        .astype({"fold": int})
    )
    for name in (name for name in MODELS if name in items):
        started, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_SELF)
        counts = CountVectorizer(
            analyzer="char", ngram_range=(3, 5), dtype=np.float32
        ).fit_transform(items.text)
        with threadpool_limits(1):
            folds = (
                delayed(fold_f1)(name, counts, items, fold)
                for fold in items.fold.unique()
            )
            theirs = Parallel(n_jobs=-1, prefer="threads")(folds)
        seconds, after = (
            time.perf_counter() - started,
            resource.getrusage(resource.RUSAGE_SELF),
        )
        cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        ours = [
            f1_score(part.code, part[name], average="macro")
            for _, part in items.groupby("fold")
        ]
        print(
            f"{name}: Tercet {np.mean(ours):.4f}, scikit-learn {np.mean(theirs):.4f} in {seconds:.1f} s ({cpu:.1f} s of CPU)"
        )


if __name__ == "__main__":
    main()
