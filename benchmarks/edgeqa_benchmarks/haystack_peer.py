"""The peer for answering: Haystack's extractive reader in torch, over the top 10 passages from bm25s."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"  # read at import

from haystack import Document
from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

from edgeqa_benchmarks.search_peers import open_bm25s

MODEL = "deepset/tinyroberta-squad2"
PASSAGES = 10


def open_haystack(bm25s_folder: Path, mapped: bool = False) -> Callable[[str], str]:
    search = open_bm25s(bm25s_folder, mapped)
    reader = TransformersExtractiveReader(model=MODEL, no_answer=False, top_k=1)
    reader.warm_up()

    def answer(question: str) -> str:
        documents = [Document(content=text) for text in search(question, PASSAGES)]
        answers = reader.run(query=question, documents=documents)["answers"]
        return (answers[0].data or "") if answers else ""

    return answer


if __name__ == "__main__":  # start-up alone: ready to answer, and no question asked
    open_haystack(Path(sys.argv[1]), mapped=True)
