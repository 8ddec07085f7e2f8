"""The training objective, normalised over all the windows of a question."""

import numpy as np
import torch
from scipy import special
from torch import Tensor
from torch.nn import functional

from edgeqa_export.encoder import MASKED
from edgeqa_export.groups import Group

_RELEVANCE_WEIGHT = 0.5  # against the span loss: more ranks passages better and marks answers worse
_REJECTION_WEIGHT = 0.5  # for keeping a passage without the answer below "no answer", which "not found" rests on
_TEACHER_WEIGHT = 1.5
_TEMPERATURE = 2.0


def group_loss(outputs: dict[str, Tensor], groups: list[Group]) -> Tensor:
    """The mean over groups; `outputs` are the network's, for the groups' windows in order."""
    device = next(iter(outputs.values())).device
    owner = torch.tensor([g for g, group in enumerate(groups) for _ in group.windows], device=device)
    member = owner == torch.arange(len(groups), device=device)[:, None]  # (groups, windows)
    positive = torch.tensor([bool(spans) for group in groups for spans in group.spans], device=device)
    if "relevance" not in outputs:  # the paper's reader is never asked to find nothing
        logits = _text_logits(outputs["span"], groups)
        return _span_loss(logits, groups, member, abstains=False).mean()
    loss = _RELEVANCE_WEIGHT * _relevance_loss(outputs["relevance"], member, positive)
    if "span" in outputs:
        logits = _text_logits(outputs["span"], groups)
        rejected = functional.softplus(logits.logsumexp(1)).mean(-1) * ~positive
        per_window = _REJECTION_WEIGHT * rejected + _TEACHER_WEIGHT * _teacher_loss(logits, groups)
        loss = loss + _span_loss(logits, groups, member, abstains=True) + (member * per_window).sum(-1)
    return loss.mean()


def _text_logits(logits: Tensor, groups: list[Group]) -> Tensor:
    """(windows, tokens, 2), relative to "no answer", and masked outside each window's text."""
    bounds = torch.tensor([(w.text_start, w.text_end) for group in groups for w in group.windows], device=logits.device)
    token = torch.arange(logits.shape[1], device=logits.device)
    return torch.where(((token >= bounds[:, :1]) & (token < bounds[:, 1:]))[..., None], logits - logits[:, :1], MASKED)


def _pooled(logits: Tensor, member: Tensor) -> Tensor:
    """(groups,): the log of the summed exponentials of each group's members."""
    return torch.where(member, logits, MASKED).logsumexp(-1)


def _relevance_loss(logits: Tensor, member: Tensor, positive: Tensor) -> Tensor:
    """Some positive must win its group and pass zero; every negative must stay below zero."""
    answerable = (member & positive).any(-1)
    best = _pooled(logits, member & positive)
    listwise = _pooled(logits, member) - best
    rejected = (functional.softplus(logits) * (member & ~positive)).sum(-1)
    return answerable * (listwise + functional.softplus(-best)) + rejected / member.sum(-1).sqrt()


def _span_loss(logits: Tensor, groups: list[Group], member: Tensor, abstains: bool) -> Tensor:
    """Starts, and ends, compete across the group's windows and, if it `abstains`, against "no answer" at zero."""
    per_window = logits.logsumexp(1)  # (windows, 2)
    totals = torch.stack([_pooled(per_window[:, side], member) for side in (0, 1)])
    labelled = enumerate(spans for group in groups for spans in group.spans)
    gold = [(w, first, last) for w, spans in labelled for first, last in spans]
    window, first, last = torch.tensor(gold, dtype=torch.long, device=logits.device).reshape(-1, 3).T
    owned = member[:, window]  # (groups, gold spans)
    found = _pooled(logits[window, first, 0] + logits[window, last, 1], owned)
    normaliser = (functional.softplus(totals) if abstains else totals * owned.any(-1)).sum(0)
    loss: Tensor = (normaliser - torch.where(owned.any(-1), found, 0)) / 2
    return loss


def _teacher_loss(logits: Tensor, groups: list[Group]) -> Tensor:
    """(windows,): how far the softened starts and ends are from a teacher's; zero where it has not been asked."""
    wanted = np.zeros(logits.shape, np.float32)
    for window, taught in enumerate(taught for group in groups for taught in group.taught):
        if taught:
            shares = special.softmax(np.array(list(taught.values())) / _TEMPERATURE)
            np.add.at(wanted[window], (np.array(list(taught)), np.arange(2)), shares[:, None])
    softened = (logits / _TEMPERATURE).log_softmax(1)
    divergence = functional.kl_div(softened, torch.from_numpy(wanted).to(logits.device), reduction="none")
    return _TEMPERATURE**2 * divergence.sum(1).mean(-1)
