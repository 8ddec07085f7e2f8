"""The search engines that we are measured against. They get the passages that we make, each with its title."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import orjson

from edgeqa.passages import passage_spans

Search = Callable[[str, int], list[str]]  # a question and a count, into passages


def titled_passages(corpus: Path, whole_articles: bool = False) -> Iterator[tuple[str, str]]:
    for path in sorted(corpus.glob("*.jsonl")):
        with path.open("rb") as file:
            for record in map(orjson.loads, file):
                text = record["text"]
                for start, end in [(0, len(text))] if whole_articles else passage_spans(text):
                    yield record["title"], text[start:end].strip()


def build_bm25s(corpus: Path, folder: Path, whole_articles: bool = False) -> None:
    import bm25s
    import Stemmer

    passages = list(titled_passages(corpus, whole_articles))
    texts = (f"{title}\n{text}" for title, text in passages)
    tokens = bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False)
    retriever = bm25s.BM25(k1=0.9, b=0.4, backend="numba")
    retriever.index(tokens, show_progress=False)
    retriever.save(folder, corpus=[{"title": title, "text": text} for title, text in passages], show_progress=False)


def open_bm25s(folder: Path, mapped: bool = False) -> Search:
    """`mapped` is its quickest way to start: nothing is loaded or compiled. Otherwise, its quickest to search."""
    import bm25s
    import Stemmer

    options = {"mmap": True, "override_params": {"backend": "numpy"}} if mapped else {}
    retriever, stemmer = (
        bm25s.BM25.load(folder, load_corpus=True, show_progress=False, **options),
        Stemmer.Stemmer("english"),
    )

    def search(question: str, count: int) -> list[str]:
        words = bm25s.tokenize(question, stopwords="en", stemmer=stemmer, return_ids=False, show_progress=False)
        found = retriever.retrieve(words, k=count, show_progress=False, return_as="documents")
        return [passage["text"] for passage in found[0]]

    return search


def build_tantivy(corpus: Path, folder: Path) -> None:
    import tantivy

    schema = tantivy.SchemaBuilder()
    schema.add_text_field("body", stored=True, tokenizer_name="en_stem", index_option="freq")
    folder.mkdir()
    writer = tantivy.Index(schema.build(), path=str(folder)).writer(heap_size=512_000_000)
    for title, text in titled_passages(corpus):
        writer.add_document(tantivy.Document(body=f"{title}\n{text}"))
    writer.commit()
    writer.wait_merging_threads()


def open_tantivy(folder: Path) -> Search:
    import re

    import tantivy

    from edgeqa.stop_words import stop_words

    index, stop = tantivy.Index.open(str(folder)), stop_words("english")
    searcher = index.searcher()

    def search(question: str, count: int) -> list[str]:
        words = [word for word in re.findall(r"[^\W_]+", question.lower()) if word not in stop]
        hits = searcher.search(index.parse_query(" ".join(words), ["body"]), count, count=False).hits
        return [searcher.doc(address)["body"][0].partition("\n")[2] for _, address in hits]

    return search


if __name__ == "__main__":
    builders: dict[str, Callable[[Path, Path], None]] = {
        "bm25s": build_bm25s,
        "bm25s-articles": partial(build_bm25s, whole_articles=True),
        "tantivy": build_tantivy,
    }
    builders[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
