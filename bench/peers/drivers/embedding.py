"""Time sentence-transformers and onnxruntime on some texts, and compare their vectors with Tercet's."""

import json
import sys
import time
from collections.abc import Callable

import numpy as np
import onnxruntime
from sentence_transformers import SentenceTransformer

BATCH = 32  # sentence-transformers' default


def main() -> None:
    job = json.load(sys.stdin)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    session = onnxruntime.InferenceSession(job["onnx"], providers=["CPUExecutionProvider"])

    def with_torch(texts: list[str]) -> np.ndarray:
        return np.asarray(model.encode(texts, batch_size=BATCH, normalize_embeddings=True))

    def with_onnx(texts: list[str]) -> np.ndarray:
        """Batch by length, as sentence-transformers does, so that little is padding."""
        order, pooled = np.argsort([len(text) for text in texts]), []
        for first in range(0, len(texts), BATCH):
            batch = [texts[i] for i in order[first : first + BATCH]]
            tokens = model.tokenizer(batch, padding=True, truncation=True, max_length=256, return_tensors="np")
            states = session.run(None, dict(tokens))[0]
            pooled.append(np.einsum("btd,bt->bd", states, tokens["attention_mask"].astype(np.float32)))
        vectors = np.concatenate(pooled)[np.argsort(order)]
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    ours = np.fromfile(job["vectors"], dtype="<f4").reshape(len(job["texts"]), -1)
    peers: dict[str, Callable[[list[str]], np.ndarray]] = {"torch": with_torch, "onnx": with_onnx}
    result = {"leastCosine": 1.0}
    for name, embed in peers.items():
        embed(job["texts"][:BATCH])  # to warm up
        started = time.perf_counter()
        theirs = embed(job["texts"])
        result[name] = time.perf_counter() - started
        result["leastCosine"] = min(result["leastCosine"], float((ours * theirs).sum(axis=1).min()))
    json.dump(result, sys.stdout)


if __name__ == "__main__":
    main()
