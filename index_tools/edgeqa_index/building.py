"""Creating an index, or bringing it up to date: plan, read, write, merge, switch."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import cast

import numpy as np

from edgeqa.cores import usable_cores
from edgeqa.documents import Document
from edgeqa.errors import InputError
from edgeqa.index.analyser import Analyser
from edgeqa.index.manifest import Settings
from edgeqa.index.segment import name_hash
from edgeqa.results import clean_text
from edgeqa_index.claims import Claims
from edgeqa_index.files import reason
from edgeqa_index.fragments import fragments
from edgeqa_index.holdings import Holdings
from edgeqa_index.intake import Intake
from edgeqa_index.maintenance import rewrite
from edgeqa_index.merging import merged
from edgeqa_index.planning import RETRY, Plan, make_plan
from edgeqa_index.pruning import LEVELS
from edgeqa_index.report import BuildReport, FileProblem, Progress
from edgeqa_index.schemes import SCHEMES
from edgeqa_index.writer import Writer, resolved, writer_lock

PathName = str | os.PathLike[str]


def build(
    sources: PathName | Iterable[PathName] | Iterable[Document] | None,
    index: PathName,
    *,
    language: str | None = None,
    prune: str | None = None,
    scheme: str | None = None,
    include: Sequence[str] | None = None,
    exclude: Sequence[str] | None = None,
    follow_links: bool | None = None,
    id_field: str | None = None,
    title_field: str | None = None,
    text_field: str | None = None,
    strict: bool = False,
    threads: int | None = None,
    progress: Callable[[Progress], None] | None = None,
    cancel: threading.Event | None = None,
) -> BuildReport:
    """Creates `index` from files and folders or from documents, or updates it. None means the sources it has.

    Settings that are left out stay as the index, or the source, had them. A file found in a folder that cannot
    be read is reported, and the build goes on, unless `strict`. If this raises, the index is as it was.
    """
    started, path = time.monotonic(), resolved(index)
    if prune is not None and prune not in LEVELS:
        raise InputError(f"unknown pruning level {prune!r}: choose from {', '.join(LEVELS)}")
    if scheme is not None and scheme not in SCHEMES:
        raise InputError(f"unknown scheme {scheme!r}: choose from {', '.join(SCHEMES)}")
    if threads is not None and threads < 1:
        raise InputError(f"threads must be at least 1, not {threads}")
    Analyser(language or "none")
    given = {"language": language, "prune": prune, "scheme": scheme}
    settings = {name: value for name, value in given.items() if value}
    options = {
        "include": _patterns(include),
        "exclude": _patterns(exclude),
        "follow_links": follow_links,
        "id_field": id_field,
        "title_field": title_field,
        "text_field": text_field,
    }
    paths, documents = _sorted_out(sources)
    with writer_lock(path):
        with Writer(path, None if path.exists() else Settings(**settings)) as writer:
            known = writer.sources()
            if sources is None and not (paths := [source.root for source in known if source.root]):
                raise InputError(f"{path} has no sources to update from: name a file or folder")
            plan = make_plan(known, paths, {name: value for name, value in options.items() if value is not None}, path)
            named = {source.name for source in plan.scanned}
            held = writer.holdings(writer.manifest.segments + writer.pending)
            committed = [0, *held.ends][len(writer.manifest.segments)]
            released = [*plan.gone, *(file.id for _, file in plan.to_read)]
            with closing(Claims(held, committed, released)) as claims:
                intake = Intake(claims, threads or usable_cores(), lambda f: strict or f.id in named, progress, cancel)
                pieces = intake.documents(documents) if documents else intake.files([f for _, f in plan.to_read], named)
                with closing(pieces):
                    writer.write(fragments(pieces), threads, resumable=True)
                after = writer.holdings(writer.manifest.segments + writer.pending)
                live = claims.survivors(after, intake.failures)
            stale = _record_outcomes(plan, intake, after, live, writer.manifest.stale)
            report = _report(plan, stale, after, live, committed)
            if not path.exists() and not live.any():
                raise InputError(_nothing_found(report))
            manifest = writer.commit(merged(writer, writer.with_deletions(after, live), threads), plan.sources, stale)
        if (wanted := Settings(**vars(manifest.settings) | settings)) != manifest.settings:
            manifest = rewrite(path, path, wanted, threads)
    report.documents, report.passages = manifest.documents, manifest.passages
    report.seconds = time.monotonic() - started
    return report


def _patterns(patterns: Sequence[str] | None) -> list[str] | None:
    return None if patterns is None else [patterns] if isinstance(patterns, str) else list(patterns)


def _sorted_out(
    sources: PathName | Iterable[PathName] | Iterable[Document] | None,
) -> tuple[list[Path], Iterable[Document] | None]:
    if isinstance(sources, str | os.PathLike):
        return [Path(sources)], None
    rest = iter(sources or ())
    first = next(rest, None)
    if first is None:
        return [], None
    if not isinstance(first, str | os.PathLike):
        return [], cast(Iterable[Document], chain([first], rest))
    names = [first, *rest]
    if not all(isinstance(name, str | os.PathLike) for name in names):
        raise InputError("give only paths, or only Documents, in one build")
    return [Path(cast(PathName, name)) for name in names], None


def _record_outcomes(plan: Plan, intake: Intake, after: Holdings, live: np.ndarray, stale: list[str]) -> set[str]:
    """Writes each file's fate into its source's table. Returns the files whose passages are out of date."""
    for source, file in plan.to_read:
        entry = source.files[file.id]._replace(note=clean_text(intake.notes.get(file.id, "")))
        if error := intake.failures.get(file.id):
            modified = file.modified if isinstance(error, InputError) else RETRY
            entry = entry._replace(problem=clean_text(reason(error)), modified=modified)
        source.files[file.id] = entry
    holding = set(np.unique(after.files[live]).tolist()) if intake.failures else set()
    still = set(stale) - plan.gone - {file.id for _, file in plan.to_read}
    return still | {file for file in intake.failures if name_hash(file) in holding}


def _report(plan: Plan, stale: set[str], after: Holdings, live: np.ndarray, committed: int) -> BuildReport:
    old = np.arange(len(live)) < committed
    dropped, fresh = old & after.live & ~live, live & ~old
    updated = after.count(fresh & np.isin(after.ids, after.ids[dropped]))
    entries = [(file, entry) for source in plan.scanned for file, entry in source.files.items()]
    return BuildReport(
        added=after.count(fresh) - updated,
        updated=updated,
        removed=after.count(dropped) - updated,
        unchanged=after.count(old & live),
        skipped=plan.skipped + [FileProblem(f, entry.problem, f in stale) for f, entry in entries if entry.problem],
        notes=[FileProblem(file, entry.note) for file, entry in entries if entry.note],
        moved=plan.moved,
    )


def _nothing_found(report: BuildReport) -> str:
    reasons = [f"\n  {problem.file}: {problem.reason}" for problem in (report.skipped + report.notes)[:10]]
    return "found no text to index, so no index was made" + "".join(reasons)
