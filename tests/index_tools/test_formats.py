import bz2
import csv
import gzip
import io
import json
import lzma
import sqlite3
from contextlib import closing
from xml.sax.saxutils import escape

import docx
import pptx
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import edgeqa
from edgeqa import InputError
from edgeqa_index import build, formats
from edgeqa_index.formats.base import File, Job
from edgeqa_index.formats.html import parse_page
from edgeqa_index.formats.wikitext import parse_article
from making import json_lines, pdf, saved, stored, write_files, zipped

FACT = "The mill opened in 1871."


def read(folder, name, content):
    """Each document of a file as (id, title, [(location, text)])."""
    path = write_files(folder, {name: content}) / name
    documents = []
    for item in formats.items(File(path, "file", path.stat().st_size, 0)):
        parsed = item.content.work(*item.content.arguments) if isinstance(item.content, Job) else item.content
        documents.append((item.id, parsed.title, [(s.location, s.text.strip()) for s in parsed.sections]))
    return documents


def word_document():
    document = docx.Document()
    document.add_heading("Guide", 0)
    document.sections[0].header.paragraphs[0].text = "Menu"
    document.add_paragraph("Welcome.")
    document.add_heading("History", 1)
    document.add_paragraph(FACT)
    table = document.add_table(2, 3)
    for cell, text in zip(table._cells, ["Model", "Torque", "Colour", "HX-200", "45 N·m", "red"], strict=True):
        cell.text = text
    return saved(document)


def presentation():
    deck = pptx.Presentation()
    for title, text in (("Guide", "Welcome."), ("History", FACT)):
        slide = deck.slides.add_slide(deck.slide_layouts[1])
        slide.shapes.title.text, slide.placeholders[1].text = title, text
    table = slide.shapes.add_table(2, 3, 0, 0, 9000, 9000).table
    for cell, text in zip(table.iter_cells(), ["Model", "Torque", "Colour", "HX-200", "45 N·m", "red"], strict=True):
        cell.text = text
    return saved(deck)


TABLE = "<table><tr><th>Model<th>Torque<th>Colour<tr><td>HX-200<td>45 N·m<td>red</table>"
GUIDES = {
    "md": "---\nlayout: Menu\n---\n# Guide\nWelcome.\n## History\nThe **mill**\nopened in [1871](x).\n\nModel|Torque|Colour\n-|-|-\nHX-200|45 N·m|red",
    "rst": "Guide\n=====\n\nWelcome.\n\n.. include:: Menu\n\nHistory\n-------\n\n.. versionadded:: 2\n\n   The :term:`mill`\n   opened in 1871.\n\n"
    "====== ====== ======\nModel  Torque Colour\n====== ====== ======\nHX-200 45 N·m red\n====== ====== ======\n",
    "html": f"<title>Site</title><nav>Menu</nav><div class=sidebar><a href=x>Menu</a></div><h1>Guide</h1>Welcome.<h2>History</h2>"
    f"<p>The <b>mill</b>\nopened in 1871.<script>Menu</script>{TABLE}<footer>Menu</footer>",
    "docx": word_document(),
    "pptx": presentation(),
    "epub": zipped(
        {
            "META-INF/container.xml": '<container><rootfile full-path="b/book.opf"/></container>',
            "b/book.opf": '<package><title>Guide</title><item id="a" href="a%201.xhtml" media-type="application/xhtml+xml"/>'
            '<item id="n" href="n.xhtml" properties="nav" media-type="application/xhtml+xml"/><itemref idref="n"/><itemref idref="a"/></package>',
            "b/n.xhtml": "Menu",
            "b/a 1.xhtml": f"<html><head><title/></head><body><h1>History</h1><p>{FACT}</p>{TABLE}</body></html>",
        }
    ),
}


@pytest.mark.parametrize("suffix", GUIDES)
def test_a_document_gives_its_prose_its_table_and_the_right_location(library_of, suffix):
    library = library_of({f"guide.{suffix}": GUIDES[suffix]})
    answer = library.ask("When did the mill open?")[0]
    assert (answer.text, answer.title, answer.location) == (
        "1871",
        "Guide",
        "slide 2: History" if suffix == "pptx" else "History",
    )
    text = library.document(answer.document_id).text
    assert FACT in text
    assert "Model: HX-200; Torque: 45 N·m; Colour: red." in text
    assert "Menu" not in text
    assert library.ask("What is the torque of the HX-200?")[0].text == "45 N·m"


def test_a_pdf_loses_its_running_heads_and_line_breaks(folder):
    bodies = [
        [
            "The watermill by the river was a well-known sight, and its great wheel was re-",
            "placed in 1871. It was well-",
            "known. The miller left the valley and moved",
        ],
        ["to Bergen. Crate 7 is in shed 9."],
        ["Crate 8 is in shed 2."],
    ]
    ((_, _, pages),) = read(
        folder, "a.pdf", pdf(*(["Mill Report", *body, f"Page {n} of 3"] for n, body in enumerate(bodies, 1)))
    )
    assert pages[0][1].endswith(
        "wheel was replaced in 1871. It was well-known. The miller left the valley and moved to Bergen."
    )
    assert pages[1:] == [("page 2", "Crate 7 is in shed 9."), ("page 3", "Crate 8 is in shed 2.")]


@pytest.mark.parametrize("line_by_line", [False, True])
def test_two_columns_are_read_one_after_the_other(folder, line_by_line):
    left, right = (
        [(x, 700 - 14 * n, f"{side} column has its line number {n} here") for n in range(8)]
        for x, side in ((60, "left"), (320, "right"))
    )
    lines = [line for pair in zip(left, right, strict=True) for line in pair] if line_by_line else left + right
    title = (150, 760, "A title that goes right across both of the columns below it")
    ((_, _, [(_, text)]),) = read(folder, "a.pdf", pdf([title, *lines]))
    assert text.split() == " ".join(line[2] for line in [title, *left, *right]).split()


def test_hard_wrapped_text_is_mended_and_lists_are_not(folder):
    text = "The mill by the river was opened to the public by the\nMayor of Bergen after a long ren-\novation of its wheel\nand roof.\n\nEggs\nMilk"
    expected = "The mill by the river was opened to the public by the Mayor of Bergen after a long renovation of its wheel and roof.\n\nEggs\nMilk"
    assert read(folder, "a.txt", text)[0][2] == [("", expected)]


SAMPLES = {
    "txt": "The café opens at nine.\n\nIt’s £5 for a crème brûlée.\n",
    "md": "# Café\n\nThe café opens\nat nine.\n",
    "html": "<h1>Café</h1>\n<p>The café opens\nat nine.</p>\n",
    "rst": "Café\n====\n\nThe café opens\nat nine.\n",
    "csv": "Name,Opens\nCafé Noël,nine\n",
    "jsonl": '{"id": 1, "text": "The café opens at nine."}\n\n',
    "json": '[\n{"id": 1, "text": "The café opens at nine."}\n]\n',
}


@pytest.mark.parametrize("suffix", SAMPLES)
def test_encodings_line_ends_and_compression_change_nothing(folder, suffix):
    text = SAMPLES[suffix]
    clean = read(folder, f"a.{suffix}", text)
    assert "é" in str(clean)
    for encoding in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"):
        for line_end in ("\r\n", "\r"):
            assert read(folder, f"a.{suffix.upper()}", text.replace("\n", line_end).encode(encoding)) == clean
    for name, packer in {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstandard}.items():
        assert read(folder, f"a.{suffix}.{name}", packer.compress(text.encode())) == clean


def test_a_truncated_archive_or_mixed_encoding_names_its_cause(folder):
    for name, packer in {"gz": gzip, "bz2": bz2, "xz": lzma, "zst": zstandard}.items():
        with pytest.raises(InputError, match="truncated"):
            read(folder, f"a.txt.{name}", packer.compress(str(list(range(90_000))).encode())[:-20])
    with pytest.raises(InputError, match="save it as UTF-8"):
        read(folder, "a.txt", "café. ".encode() * 900_000 + "café".encode("cp1252"))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "above", ["", "\n\n", "Price list\n", "Price list,,\n,,\n", "sep=,\n", "Prices, spring 2024\nBy the shop\n\n"]
)
def test_separators_title_rows_and_empty_rows_change_no_row(folder, separator, above):
    table = 'Name,Price,Note\nKettle,20,"Small@ red"\n,,\n\nToaster,35\n'
    if above.startswith("Prices"):
        above = above.replace(",", "@")
    ((_, _, rows),) = read(folder, "a.csv", (above + table).replace(",", separator).replace("@", ","))
    assert [text for where, text in rows if where] == [
        "Name: Kettle; Price: 20; Note: Small, red.",
        "Name: Toaster; Price: 35.",
    ]
    assert rows[-1][0] == f"row {above.count(chr(10)) + 5}"


@given(
    st.lists(st.text('ab ,;\t"\né', min_size=1).map(lambda text: f"x{text}x"), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_any_cell_that_csv_writes_is_read_back(tmp_path_factory, texts, separator):
    csv.writer(output := io.StringIO(), delimiter=separator).writerows([("ID", "Text"), *enumerate(texts)])
    documents = read(tmp_path_factory.mktemp("csv"), "a.csv", output.getvalue())
    assert [(id, sections[0][1]) for id, _, sections in documents] == [(str(n), text) for n, text in enumerate(texts)]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "a,b\n1,2\n3,4\n5,6,7\n", "row 4 has 3 cells"),
        ("a.csv", 'a,b\n1,2\n3,"open\n4,5\n', "row 3 is malformed"),
        ("a.jsonl", '{"text": "a"}\n[1]\n', "line 2 is not a JSON object"),
        ("a.jsonl", '{"text": "a"}\n{"id": 2}\n', "line 2 has no text field"),
        ("a.json", '[\n{"text": "a"},\n', "not valid JSON"),
        ("wiki_00", '<doc id="1" url="u" title="T">\nT\n', "never ends"),
        ("a.xml", "<mediawiki><page>", "truncated"),
    ],
)
def test_a_malformed_record_is_named(folder, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(folder, name, content)


RECORD = {"id": "7", "title": "Mill", "text": FACT}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", json_lines({"_id": 7, "Title": "Mill", "CONTENTS": [FACT]})),
        ("a.json", json.dumps([RECORD], indent=1)),
        ("a.jsonl", json.dumps([RECORD], indent=1)),
        ("a.json", json_lines(RECORD | {"rating": float("nan")})),
        ("a.json", json.dumps({"version": 1, "data": [RECORD]})),
        ("a.json", json.dumps({"7": {"name": "Mill", "body": FACT}})),
        ("a.json", json.dumps(RECORD, indent=1)),
        ("psgs_w100.tsv", f'id\ttext\ttitle\n7\t"{FACT}"\tMill\n'),
        ("wiki_00", json_lines(RECORD | {"url": "x"})),
        ("wiki_00.bz2", bz2.compress(f'<doc id="7" url="x?a=1&b" title="Mill">\nMill\n\n{FACT}\n</doc>\n'.encode())),
    ],
)
def test_records_are_found_by_their_usual_names(folder, name, content):
    assert read(folder, name, content) == [("7", "Mill", [("", FACT)])]


def test_half_of_a_surrogate_pair_harms_nothing(folder, index):
    build(
        [write_files(folder, {"a.jsonl": json_lines({"id": "a", "title": "\ud83d", "text": "Cut \ud83d off."})})], index
    )
    assert stored(index, "a") == "Cut ? off."


def test_fields_can_be_named(cli, folder, index):
    write_files(folder, {"a.csv": f"Key,Topic,Story\nk,Mill,{FACT}\n"})
    assert (
        "no field 'tale'; it has Key, Topic, Story"
        in cli("index", folder / "a.csv", "-o", index, "--text-field", "tale", status=1).stderr
    )
    cli("index", folder, "-o", index)
    cli("index", folder, "-o", index, "--id-field", "key", "--title-field", "topic", "--text-field", "story")
    with edgeqa.open(index) as library:
        assert (library.document("k"), library.info().documents) == (edgeqa.Document("k", "Mill", FACT), 1)


def test_a_dump_gives_articles_with_their_infobox_facts_and_numbers(folder):
    wikitext = (
        "{{Infobox mill|image=a.jpg|opened={{start date|1871|5|3}}|owner=[[Ida Brandt|Brandt]]}}"
        "The '''mill''' ({{IPA|x}}) is {{convert|12|m|ft}} high.<ref>{{cite|x}}</ref>[[File:a.jpg|thumb|A [[cat]]]]\n"
        "== Wheels ==\n{|\n! Name !! Size !! Wood\n|-\n| North || 4 || oak\n|}\n== References ==\n* Book\n[[Category:Mills]]"
    )
    pages = [("Mill", 0, wikitext), ("Mills", 0, "#REDIRECT [[Mill]]"), ("Talk:Mill", 1, "Chat.")]
    xml = "".join(
        f"<page><title>{t}</title><ns>{n}</ns><revision><text>{escape(w)}</text></revision></page>" for t, n, w in pages
    )
    dump = bz2.compress(f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{xml}</mediawiki>'.encode())
    opening = "The mill is 12 m high.\n\nOpened: 3 May 1871.\n\nOwner: Brandt."
    assert read(folder, "enwiki-pages-articles1.xml-p1p41242.bz2", dump) == [
        ("Mill", "Mill", [("", opening), ("Wheels", "Wheels\n\nName: North; Size: 4; Wood: oak.")])
    ]


def test_drqa_databases_and_zim_files_are_collections(folder, index):
    from libzim.writer import Creator, Hint, Item, StringProvider

    class Page(Item):
        get_path, get_title, get_mimetype = (lambda _, value=value: value for value in ("Mill", "Mill", "text/html"))

        def get_contentprovider(self):
            return StringProvider(f"<nav>Menu</nav><p>{FACT}</p>")

        def get_hints(self):
            return {Hint.FRONT_ARTICLE: True}

    with Creator(folder / "a.zim") as creator:
        creator.add_item(Page())
        creator.add_redirection("Mills", "Mills", "Mill", {})
    with closing(sqlite3.connect(folder / "docs.db")) as database, database:
        database.execute("CREATE TABLE documents (id PRIMARY KEY, text)")
        database.execute("INSERT INTO documents VALUES ('Kettle', 'One.\nTwo.')")
    assert build([folder], index).documents == 2
    assert (stored(index, "notes/a.zim/Mill"), stored(index, "Kettle")) == (FACT, "One.\n\nTwo.")


HTML = [
    "<p>",
    "</p>",
    "<h1>",
    "<h2>",
    "</h2>",
    "<table>",
    "<tr>",
    "<td colspan=2>",
    "<th rowspan=3>",
    "</table>",
    "<pre>",
    "<br>",
    "<div class=menu>",
    "</div>",
    "<main>",
    "<ul><li>",
]
WIKI = [
    "{{",
    "}}",
    "convert|",
    "birth date|",
    "frac|",
    "|",
    "[[",
    "]]",
    "\n==",
    "==\n",
    "\n{|\n",
    "\n|-\n",
    "\n|}",
    "<br>",
    "1",
    "Infobox",
    "a=b",
]


@given(st.lists(st.sampled_from(HTML), max_size=25), st.lists(st.sampled_from(WIKI), max_size=25))
def test_tangled_markup_loses_no_word(tags, marks):
    page = "".join(f"{tag} w{n}w " for n, tag in enumerate(tags))
    text = "".join(section.text for section in parse_page(page.replace("<main>", "")).sections)
    assert all(f"w{n}w" in text for n in range(len(tags)))
    assert "Opening." in "".join(section.text for section in parse_article("T", "Opening.\n" + "".join(marks)).sections)
