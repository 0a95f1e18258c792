"""Time scikit-learn's TF-IDF and logistic regression. As in Tercet, n-grams are counted once and folds run in parallel."""

import json
import sys
import time

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline


def main() -> None:
    job = json.load(sys.stdin)
    classes = np.array(job["classes"])
    folds = PredefinedSplit(np.arange(len(classes)) % job["folds"])
    model = make_pipeline(TfidfTransformer(), LogisticRegression(class_weight="balanced"))
    started = time.perf_counter()
    counts = CountVectorizer(analyzer="char", ngram_range=(3, 5), dtype=np.float32).fit_transform(job["texts"])
    predicted = cross_val_predict(model, counts, classes, cv=folds, n_jobs=-1)
    seconds = time.perf_counter() - started
    json.dump({"seconds": seconds, "f1": float(f1_score(classes, predicted, average="macro"))}, sys.stdout)


if __name__ == "__main__":
    main()
