"""The training loop: seeded, resumable, and sized by time or by passes over the data."""

import random
import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from edgeqa.errors import InputError
from edgeqa.model.pieces import Pieces
from edgeqa_export.checkpoint import CHECKPOINT_FILE, Checkpoint, load_run, save_run
from edgeqa_export.datasets import Example, load_with_passages
from edgeqa_export.groups import Grouper
from edgeqa_export.loading import torch_device
from edgeqa_export.loss import group_loss
from edgeqa_export.negatives import add_negatives
from edgeqa_export.plan import Plan
from edgeqa_export.recipes import RECIPES, Recipe
from edgeqa_export.starting import first_checkpoint

_WARM_UP = 0.03
_DECAY = 0.8  # the share of the run over which the learning rate falls to zero
_SAVE_SECONDS = 120
_HOLD_OUT_FROM = 1000  # questions; fewer are too precious to set any aside


def train(plan: Plan, run: Path, device_name: str = "auto") -> dict[str, object]:
    """Trains into the folder `run`, or resumes the run that is there. Returns the record of the run."""
    recipe, device = RECIPES[plan.recipe], torch_device(device_name)
    examples = _training_examples(plan)
    torch.manual_seed(plan.seed)
    checkpoint, saved = _start(plan, run, examples)
    record, featuriser = checkpoint.lineage[-1], checkpoint.featuriser
    if isinstance(featuriser, Pieces):
        examples = add_negatives(examples, featuriser)
    grouper = Grouper(examples, featuriser, recipe)

    network = checkpoint.network.to(device).train()
    network.words.requires_grad_(False)  # half the weights: frozen, they cost no time and keep rare words
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser: torch.optim.Optimizer = (
        torch.optim.Adamax(trained, foreach=True)
        if recipe.as_in_the_paper
        else torch.optim.AdamW(trained, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
    )
    _restore(optimiser, saved)
    steps = max(1, round(plan.epochs * -(-len(examples) // recipe.questions)))

    @lru_cache(maxsize=1)
    def shuffled(epoch: int) -> list[list[Example]]:
        return _order(examples, recipe, random.Random(f"{plan.seed} epoch {epoch}"))

    def progress() -> float:
        by_time = record["minutes"] / plan.max_minutes if plan.max_minutes else 0
        return float(max(record["steps"] / steps, by_time))

    if progress() < 1:
        featuriser.expect(text for e in examples for text in (e.question, *(c.text for c in e.contexts if c.spans)))
    saved_at = clock = time.monotonic()
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}", initial=progress()) as bar:
        while (done := progress()) < 1:
            rng = random.Random(f"{plan.seed} step {record['steps']}")
            torch.manual_seed(rng.getrandbits(32))
            epoch, position = divmod(record["steps"], -(-len(examples) // recipe.questions))
            batch = shuffled(epoch)[position]
            groups = [group for example in batch for group in grouper.groups(example, rng)]
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_bf16(device)):
                outputs = network([window for group in groups for window in group.windows])
            loss = group_loss(outputs, groups)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, recipe.clipped_at)
            rate = min((done + 1 / steps) / _WARM_UP, 1, (1 - done) / _DECAY)
            optimiser.param_groups[0]["lr"] = rate * (plan.learning_rate or recipe.learning_rate)
            optimiser.step()
            optimiser.zero_grad()

            now = time.monotonic()
            record["steps"] += 1
            record["questions"] += len(batch)
            record["minutes"] += (now - clock) / 60
            record["loss"] += (loss.item() - record["loss"]) / min(record["steps"], 200)
            clock = now
            bar.set_postfix_str(f"{record['questions']:,} questions, loss {record['loss']:.3f}", False)
            bar.update(min(1, progress()) - bar.n)
            if now - saved_at > _SAVE_SECONDS:
                save_run(run, checkpoint, _flattened(optimiser))
                saved_at = now
    if recipe.pulled_back and optimiser.state:  # a finished run has no optimiser state, and is not pulled again
        first = first_checkpoint(plan, examples).network.state_dict()
        for name, value in network.state_dict().items():
            value.lerp_(first.get(name, value).to(device), recipe.pulled_back)
    save_run(run, checkpoint, {})
    return record


def _order(examples: list[Example], recipe: Recipe, rng: random.Random) -> list[list[Example]]:
    """One epoch's batches. A BiLSTM pads its batch, so it gets paragraphs of one length together."""
    examples = rng.sample(examples, len(examples))
    if recipe.as_in_the_paper:
        examples.sort(key=lambda example: len(example.contexts[0].text) * rng.uniform(1, 1.15))
    batches = [examples[first : first + recipe.questions] for first in range(0, len(examples), recipe.questions)]
    return rng.sample(batches, len(batches))


def _training_examples(plan: Plan) -> list[Example]:
    examples = [example for name in plan.data for example in load_with_passages(Path(name))]
    if len(examples) < _HOLD_OUT_FROM:
        return examples
    return [example for example in examples if not example.held_out] or examples


def _start(plan: Plan, run: Path, examples: list[Example]) -> tuple[Checkpoint, dict[str, Tensor]]:
    """The checkpoint, whose last lineage entry is this run's record, and the optimiser's state."""
    settings = plan.settings()
    if (run / CHECKPOINT_FILE).exists():
        checkpoint, saved = load_run(run)
        if changed := [key for key, value in settings.items() if checkpoint.lineage[-1].get(key) != value]:
            raise InputError(
                f"{run} holds a run with a different {' and '.join(changed)}: repeat its command to "
                f"resume it, or continue from it with --init {run} and a new -o"
            )
        return checkpoint, saved
    checkpoint = first_checkpoint(plan, examples)
    record = settings | {"steps": 0, "questions": 0, "minutes": 0.0, "loss": 0.0}
    return replace(checkpoint, lineage=[*checkpoint.lineage, record]), {}


def _has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def _flattened(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"{index}.{name}": value for index, values in state.items() for name, value in values.items()}


def _restore(optimiser: torch.optim.Optimizer, saved: dict[str, Tensor]) -> None:
    whole = optimiser.state_dict()
    for key, value in saved.items():
        index, name = key.split(".")
        whole["state"].setdefault(int(index), {})[name] = value
    optimiser.load_state_dict(whole)
