"""Real files, which are not part of the project: these tests skip without them."""

import pytest

import edgeqa
import edgeqa_index

CASES = [
    ("documents/two_column_paper.pdf", "Which library converts a page into tokens?", "PDFBox", "page 3"),
    ("documents/faa_handbook_page.pdf", "What connects the two sections of the Boots nut?", "spring", "page 1"),
    ("documents/word_processor_history.pdf", "Who patented the typewriter?", "Sholes", "page 1"),
    ("documents/pdf_history.pdf", "When was PDF released as an open standard?", "2008", "page 1"),
    (
        "documents/doj_budget_2009.docx",
        "When did Congress pass the Radiation Exposure Compensation Act?",
        "1990",
        "Overview",
    ),
    ("documents/trustee_handbook.docx", "Who appoints standing trustees?", "United States Trustee", "INTRODUCTION"),
    (
        "documents/ai_prose_and_table.docx",
        "What is the AI use case in finance?",
        "Fraud detection",
        "Table: AI Use Cases in Different Industries",
    ),
    ("documents/the_inheritors.epub", "Where am I going to walk to?", "Dover", "I"),
    ("documents/purvis_poetry.epub", "Who will be our guard?", "God", "The Slave Girl’s Address to Her Mother"),
    ("documents/wikipedia_duck.html", "What is a male duck called?", "drake", "Etymology"),
    ("documents/wikipedia_mozilla.html", "When was Mozilla founded?", "1998", ""),
    ("documents/v8_blog.html", "What has Emscripten always focused on?", "compiling to the Web", ""),
    ("documents/ibm.md", "Which reservation system did IBM develop?", "SABRE", "1960s–1980s"),
    ("documents/haystack_intro.md", "Which transformer models does Haystack use?", "BERT", "Core Features"),
    ("documents/cdc_faq.csv", "What does CO stand for in COVID-19?", "corona", "row 3"),
    ("mediawiki", "Where was Aristotle born?", "Stagira", ""),
    ("wikiextractor/doc_wiki_00", "What is the capital of Alabama?", "Montgomery", ""),
    ("wikiextractor/json_wiki_00", "Where was Andre Agassi born?", "Las Vegas", ""),
    ("dpr", "How long did the Kangxi Emperor reign?", "61", ""),
    ("zim/wikipedia_en_ray_charles_2020-03.zim", "Why did Ray Charles lose his vision?", "glaucoma", ""),
    ("zim/wikibooks_en_example.zim", "As which user is kiwix-tools installed?", "root", "Installing Kiwix"),
]


@pytest.fixture(scope="module")
def samples(shared_data, tmp_path_factory):
    index = tmp_path_factory.mktemp("samples") / "samples.eqa"
    assert edgeqa_index.build([shared_data / "formats"], index).skipped == []
    with edgeqa.open(index) as library:
        yield library


@pytest.mark.parametrize(("file", "question", "expected", "location"), CASES)
def test_a_real_file_gives_the_answer_and_its_location(samples, file, question, expected, location):
    (answer,) = samples.ask(question, 1, within=f"formats/{file}", min_confidence=0)
    assert expected.lower() in answer.text.lower()
    assert answer.location == location


def test_a_zim_in_cyrillic_is_searchable(samples):
    hit = samples.search("ШАХМАТЫ кулінарная кніга")[0]
    assert hit.file == "formats/zim/wikibooks_be_all_nopic_2017-02.zim"
