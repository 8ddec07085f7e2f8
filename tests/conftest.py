import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import edgeqa
import edgeqa_index
from edgeqa.cli.main import main
from edgeqa_index.demo import DEMO_FOLDER
from making import write_files

settings.register_profile("quick", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture
def index(tmp_path):
    return tmp_path / "test.eqa"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture
def library_of(folder, index):
    """Writes files into `folder`, indexes it, and opens the index."""
    opened = []

    def make(files, **options):
        edgeqa_index.build([write_files(folder, files)], index, **options)
        opened.append(edgeqa.open(index))
        return opened[-1]

    yield make
    for library in opened:
        library.close()


@pytest.fixture(scope="session")
def demo_index(tmp_path_factory):
    path = tmp_path_factory.mktemp("demo") / "demo.eqa"
    edgeqa_index.build([DEMO_FOLDER], path)
    return path


@pytest.fixture(scope="session")
def demo(demo_index):
    with edgeqa.open(demo_index) as library:
        yield library


@pytest.fixture(scope="session")
def reader():
    with edgeqa.Reader() as shipped:
        yield shipped


@pytest.fixture(scope="session")
def shared_data():
    data = Path(__file__).parents[2] / "shared" / "data"
    if not data.is_dir():
        pytest.skip("the benchmark data is not at ../shared/data")
    return data


@pytest.fixture
def cli():
    """Runs a command in this process, and checks its exit status."""

    def run(*arguments, status=0, **options):
        result = CliRunner().invoke(
            main, list(map(str, arguments)), "".join(options.pop("input", "")), catch_exceptions=False, **options
        )
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture(scope="session")
def vectors(tmp_path_factory):
    rng, path = random.Random(0), tmp_path_factory.mktemp("vectors") / "glove.txt"
    words = "the mill stands by river it opened in its wheel is of oak when did open . ?".split()
    path.write_text("".join(f"{word} {' '.join(str(rng.gauss()) for _ in range(16))}\n" for word in words))
    return path


@pytest.fixture(scope="session")
def tagger(tmp_path_factory):
    """The folder of a small spaCy pipeline: untrained, but for a rule about "opened"."""
    import spacy

    pipeline = spacy.blank("en")
    for pipe, labels in (("tagger", ["NN", "VBD"]), ("ner", ["DATE"])):
        list(map(pipeline.add_pipe(pipe).add_label, labels))
    pipeline.initialize()
    rules = pipeline.add_pipe("attribute_ruler")
    rules.add([[{}]], {"TAG": "NN"})
    rules.add([[{"ORTH": "opened"}]], {"TAG": "VBD", "LEMMA": "open"})
    pipeline.to_disk(folder := tmp_path_factory.mktemp("tagger"))
    return folder
