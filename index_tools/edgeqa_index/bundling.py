"""One folder with all that asking needs, to hand to someone else."""

import os
import shutil
import tempfile
from pathlib import Path

from edgeqa.bundles import BUNDLE_CHECKSUMS, BUNDLE_INDEX, BUNDLE_MODEL
from edgeqa.errors import InputError
from edgeqa.index.store import check_magic
from edgeqa.model.manifest import CARD_FILE, MANIFEST_FILE, SHIPPED_MODEL, ModelManifest
from edgeqa_index.maintenance import rewrite
from edgeqa_index.verification import sha256
from edgeqa_index.writer import resolved, writer_lock

_NOTICE = f"""# Notices

This folder is an edgeqa bundle. Ask it with `edgeqa ask FOLDER "QUESTION"`, and check it with `edgeqa verify FOLDER`.

- `{BUNDLE_INDEX}` holds the whole text of the indexed documents, which stays under their own terms. Wikipedia's text
  is by its contributors, under CC BY-SA.
- `{BUNDLE_MODEL}/` holds the reader. `{BUNDLE_MODEL}/{CARD_FILE}` says where it comes from, and under which licences.
- edgeqa itself is not in this folder. It is under the Apache License 2.0.
"""


def bundle(
    index: str | os.PathLike[str], folder: str | os.PathLike[str], *, model: str | os.PathLike[str] | None = None
) -> None:
    """Writes a new folder with a compacted copy of the index, without its sources' paths, and the model."""
    path, folder, model = resolved(index), resolved(folder), resolved(model or SHIPPED_MODEL)
    check_magic(path)
    manifest = ModelManifest.load(model)
    manifest.check_files(model)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already: choose a new or empty folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=f".{folder.name}-") as scratch:
        draft = Path(scratch, "bundle")
        (draft / BUNDLE_MODEL).mkdir(parents=True)
        with writer_lock(path):
            rewrite(path, draft / BUNDLE_INDEX, None, None, keep_paths=False)
        for name in (MANIFEST_FILE, CARD_FILE, "LICENSE", *manifest.checksums):
            if (model / name).exists():
                shutil.copyfile(model / name, draft / BUNDLE_MODEL / name)
        (draft / "NOTICE.md").write_text(_NOTICE, encoding="utf-8")
        shutil.copymode(draft / "NOTICE.md", draft / BUNDLE_INDEX)  # a bundle is made to be shared
        files = sorted(file for file in draft.rglob("*") if file.is_file())
        lines = [f"{sha256(file)}  {file.relative_to(draft).as_posix()}\n" for file in files]
        (draft / BUNDLE_CHECKSUMS).write_text("".join(lines), encoding="utf-8", newline="\n")
        if folder.exists():
            folder.rmdir()
        draft.rename(folder)
