"""Small inputs that tests make for themselves."""

import io
import json
import random
import subprocess
import sys
import zipfile

import edgeqa
from edgeqa import Document

_SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprtvz" for vowel in "aiou"]
WORDS = [one + other + "k" for one in _SYLLABLES for other in _SYLLABLES]


def write_files(folder, files):
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def prose(rng, sentences):
    """Made-up words, a few common and most rare."""

    def sentence():
        words = [WORDS[int(len(WORDS) ** rng.random()) - 1] for _ in range(rng.randint(4, 14))]
        return " ".join(words).capitalize() + rng.choice([". ", ". ", ".\n\n"])

    return "".join(sentence() for _ in range(sentences)).strip()


def filler(count, seed=0, sentences=12):
    rng = random.Random(seed)
    return [Document(f"{seed}-{n}", rng.choice(WORDS), prose(rng, rng.randint(1, sentences))) for n in range(count)]


def found(index, words):
    """The ids of the documents that a search finds."""
    with edgeqa.open(index) as library:
        return sorted({hit.document_id for hit in library.search(words, 1000)})


def stored(index, id):
    with edgeqa.open(index) as library:
        return library.document(id).text


def python(code, *arguments, **options):
    return subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, **options)


def pdf(*pages, **options):
    """A page is a list of lines, or of (x, y, text); an empty one stands for a scan."""
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(output := io.BytesIO(), **options)
    for page in pages:
        canvas.setFont("Helvetica", 10)
        canvas.rect(10, 10, 5, 5)
        for number, line in enumerate(page):
            canvas.drawString(*((60, 780 - 14 * number, line) if isinstance(line, str) else line))
        canvas.showPage()
    canvas.save()
    return output.getvalue()


def zipped(members):
    with zipfile.ZipFile(output := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as package:
        for name, content in members.items():
            package.writestr(name, content)
    return output.getvalue()


def saved(document):
    document.save(output := io.BytesIO())
    return output.getvalue()
