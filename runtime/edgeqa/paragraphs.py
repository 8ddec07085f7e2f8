"""An article as the paper's reader takes it: paragraph by paragraph."""

import re
from collections.abc import Iterator
from dataclasses import replace

from edgeqa.errors import InputError
from edgeqa.index.view import Index
from edgeqa.passages import passage_spans
from edgeqa.results import Hit

ARTICLES_READ = 5
MAX_ARTICLE_CHARACTERS = 3_000_000  # a long novel
_READ_WHOLE = 3000  # characters; a longer paragraph is cut into passages
_LINE = re.compile(r"\S(?:.*\S)?")


def paragraphs(index: Index, article: Hit) -> Iterator[Hit]:
    """Each line of the article that a search has found, with the article's score."""
    _, sections, more = index.excerpt(article.document_id, 0, MAX_ARTICLE_CHARACTERS)
    if more:
        raise InputError(
            f"{article.document_id} has more than the {MAX_ARTICLE_CHARACTERS:,} characters that the paper's scheme "
            "reads of an article: index with --scheme passages"
        )
    reached = 0
    for section in sections:
        for line in _LINE.finditer(section.text):
            text = line[0]
            for start, end in passage_spans(text) if len(text) > _READ_WHOLE else [(0, len(text))]:
                offset = reached + line.start() + start
                yield replace(article, passage=text[start:end], location=section.location, passage_offset=offset)
        reached += len(section.text)
