import random
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import edgeqa
import edgeqa_index
from edgeqa.cli.main import main
from edgeqa.model.manifest import SHIPPED_MODEL
from edgeqa.model.pieces import Pieces
from edgeqa_index.demo import DEMO_FOLDER
from making import write_files

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
SPECIAL = {"cls_token": "[CLS]", "sep_token": "[SEP]", "pad_token": "[PAD]", "unk_token": "[UNK]"}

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


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory):
    """Saves a tiny Hugging Face model of a family, with random weights, and gives its folder."""
    import torch
    import transformers

    def make(family, loader=transformers.AutoModelForQuestionAnswering, spread=0.2):
        folder = tmp_path_factory.mktemp(family)
        inputs = ["input_ids", "attention_mask"] + ["token_type_ids"] * (family in ("bert", "electra"))
        file = str(SHIPPED_MODEL / Pieces.FILE)
        transformers.PreTrainedTokenizerFast(tokenizer_file=file, model_input_names=inputs, **SPECIAL).save_pretrained(
            folder
        )
        sizes = {
            "distilbert": {"dim": 32, "n_layers": 2, "n_heads": 2, "hidden_dim": 64},
            "electra": SIZES | {"embedding_size": 64},
        }
        config = transformers.AutoConfig.for_model(
            family, vocab_size=30522, initializer_range=spread, **sizes.get(family, SIZES)
        )
        torch.manual_seed(0)
        loader.from_config(config).save_pretrained(folder)
        return folder

    return make
