"""The training objective, normalised over all the windows of a question."""

import torch
from torch import Tensor
from torch.nn import functional

from edgeqa_export.encoder import MASKED
from edgeqa_export.groups import Group

_RELEVANCE_WEIGHT = 0.5  # against the span loss: more ranks passages better and marks answers worse


def group_loss(outputs: dict[str, Tensor], groups: list[Group]) -> Tensor:
    """The mean over groups; `outputs` are the encoder's, for the groups' windows in order."""
    device = outputs["relevance"].device
    owner = torch.tensor([g for g, group in enumerate(groups) for _ in group.windows], device=device)
    member = owner == torch.arange(len(groups), device=device)[:, None]  # (groups, windows)
    positive = torch.tensor([bool(spans) for group in groups for spans in group.spans], device=device)
    loss = _RELEVANCE_WEIGHT * _relevance_loss(outputs["relevance"], member, positive)
    if "span" in outputs:
        loss = loss + _span_loss(outputs["span"], groups, member)
    return loss.mean()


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


def _span_loss(logits: Tensor, groups: list[Group], member: Tensor) -> Tensor:
    """Starts, and ends, compete across the group's windows and against "no answer", which scores zero."""
    logits = logits - logits[:, :1]  # (windows, tokens, 2), relative to the opening token
    windows = [window for group in groups for window in group.windows]
    bounds = torch.tensor([(w.text_start, w.text_start + w.text_length) for w in windows]).to(logits.device)
    token = torch.arange(logits.shape[1], device=logits.device)
    in_text = (token >= bounds[:, :1]) & (token < bounds[:, 1:])
    per_window = torch.where(in_text[..., None], logits, MASKED).logsumexp(1)  # (windows, 2)
    normaliser = sum(functional.softplus(_pooled(per_window[:, side], member)) for side in (0, 1))
    labelled = enumerate(spans for group in groups for spans in group.spans)
    gold = [(w, first, last) for w, spans in labelled for first, last in spans]
    window, first, last = torch.tensor(gold, dtype=torch.long, device=logits.device).reshape(-1, 3).T
    owned = member[:, window]  # (groups, gold spans)
    found = _pooled(logits[window, first, 0] + logits[window, last, 1], owned)
    loss: Tensor = (normaliser - torch.where(owned.any(-1), found, 0)) / 2
    return loss
