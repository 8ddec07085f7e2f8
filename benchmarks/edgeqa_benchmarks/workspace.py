"""The folder where benchmarks keep the unpacked corpus, the indexes and the peer's answers."""

import json
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from edgeqa.errors import InputError
from edgeqa_benchmarks.measuring import Run, run
from edgeqa_benchmarks.question_sets import corpus_files
from edgeqa_index.files import open_bytes, plain_path

EDGEQA = (sys.executable, "-m", "edgeqa")
PEERS = ("tantivy", "bm25s")
_BUILT_BY_PEERS = (*PEERS, "bm25s-articles")
_PAPER_OPTIONS = {"paper": ["--scheme", "paper"], "paper-unigrams": ["--scheme", "paper", "--prune", "small"]}


@dataclass(frozen=True)
class Workspace:
    data: Path  # with wikipedia/ and qa/
    folder: Path

    def corpus(self) -> Path:
        """Uncompressed, so that every system is timed on the same input."""
        corpus, draft = self.folder / "corpus", self.folder / "corpus-draft"
        if not corpus.exists():
            if not corpus_files(self.data):
                raise InputError(
                    f"{self.data / 'wikipedia'} has no .jsonl files: see docs/benchmarks.md for the layout"
                )
            draft.mkdir(parents=True, exist_ok=True)
            for path in corpus_files(self.data):
                with open_bytes(path) as packed, (draft / plain_path(path).name).open("wb") as plain:
                    shutil.copyfileobj(packed, plain)
            draft.rename(corpus)
        return corpus

    def path(self, system: str) -> Path:
        """`system` is a peer's name, one of our pruning levels, or a form of the paper's scheme."""
        return self.folder / (system if system in _BUILT_BY_PEERS else f"{system}.eqa")

    def build(self, system: str) -> Run:
        """From nothing, in a process of its own."""
        corpus, path = self.corpus(), self.path(system)
        if system in _BUILT_BY_PEERS:
            shutil.rmtree(path, ignore_errors=True)
            return run([sys.executable, "-m", "edgeqa_benchmarks.search_peers", system, corpus, path])
        path.unlink(missing_ok=True)
        return run([*EDGEQA, "index", corpus, "-o", path, *_PAPER_OPTIONS.get(system, ["--prune", system])])

    def built(self, system: str) -> Path:
        if not self.path(system).exists():
            self.build(system)
        return self.path(system)

    def cached_answers(self, system: str, answer: Callable[[str], str], questions: list[str]) -> list[str]:
        """For a slow system: it is asked each question once, and a run that is stopped loses nothing."""
        (cache := self.folder / f"{system}-answers.jsonl").touch()
        known = dict(map(json.loads, cache.read_text(encoding="utf-8").splitlines()))
        with cache.open("a", encoding="utf-8", buffering=1) as file:
            for question in tqdm([question for question in questions if question not in known], system, disable=None):
                known[question] = answer(question)
                file.write(json.dumps([question, known[question]]) + "\n")
        return [known[question] for question in questions]
