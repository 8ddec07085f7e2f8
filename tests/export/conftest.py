import json
import random

import pytest
import torch
import transformers

from edgeqa.model.manifest import SHIPPED_MODEL
from edgeqa.model.pieces import Pieces
from making import WORDS

SIZES = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
SPECIAL = {"cls_token": "[CLS]", "sep_token": "[SEP]", "pad_token": "[PAD]", "unk_token": "[UNK]"}


@pytest.fixture(scope="session")
def pretrained(tmp_path_factory):
    """Saves a tiny Hugging Face model of a family, with random weights, and gives its folder."""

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


@pytest.fixture(scope="session")
def squad_file(tmp_path_factory):
    rng, articles = random.Random(0), []
    for name in rng.sample(WORDS, 48):
        year = str(rng.randrange(1700, 2000))
        text = f"The {name.title()} mill stands by the river. It opened in {year}. Its wheel is of oak."
        answer = {"text": year, "answer_start": text.index(year)}
        questions = [{"question": f"When did the {name.title()} mill open?", "answers": [answer]}]
        articles.append({"title": name, "paragraphs": [{"context": text, "qas": questions}]})
    path = tmp_path_factory.mktemp("data") / "mills.json"
    path.write_text(json.dumps({"data": articles}))
    return path
