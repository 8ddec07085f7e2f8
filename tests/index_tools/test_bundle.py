import json
import shutil

import edgeqa
import edgeqa_index
from edgeqa.index.frames import unpack
from edgeqa.index.manifest import MANIFEST_KEY
from edgeqa.index.store import Store
from making import write_files


def test_a_bundle_answers_anywhere_and_tells_nothing_of_its_maker(cli, folder, index, tmp_path):
    files = {"a.txt": "The mill opened in 1871.", "b.txt": "A secret.", "private-photo.png": "x"}
    edgeqa_index.build([write_files(folder, files)], index)
    edgeqa_index.remove(index, "notes/b.txt")
    cli("bundle", index, "-o", tmp_path / "made")
    assert "exists already" in cli("bundle", index, "-o", tmp_path / "made", status=1).stderr
    shutil.rmtree(folder)
    bundle = (tmp_path / "made").rename(tmp_path / "moved")
    assert sorted(path.name for path in bundle.iterdir()) == ["NOTICE.md", "SHA256SUMS", "index.eqa", "model"]
    assert json.loads(cli("ask", bundle, "When did the mill open?", "--json").stdout)["answers"][0]["text"] == "1871"

    store = Store.open(bundle / "index.eqa")
    with store.reading() as transaction:
        values = [
            unpack(value) for key, value in transaction.cursor() if key == MANIFEST_KEY or b"/files/" in bytes(key)
        ]
    store.close()
    everything = b"".join([*values, *(path.read_bytes() for path in bundle.rglob("*") if path.is_file())])
    for private in (tmp_path.name, "private-photo", "b.txt"):
        assert private.encode() not in everything
    with edgeqa.open(bundle) as library:
        assert (library.search("secret"), len(library.search("mill", within="notes"))) == ([], 1)

    assert edgeqa_index.verify(bundle) == []
    (bundle / "model" / "tokenizer.json").write_text("{}")
    assert "tokenizer.json is missing, or does not match" in cli("verify", bundle, status=1).stderr
