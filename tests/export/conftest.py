import json
import random

import pytest

from making import WORDS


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
