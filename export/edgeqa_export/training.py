"""The training loop: seeded, resumable, and sized by time or by passes over the data."""

import random
import time
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

import torch
from torch import Tensor
from tqdm import tqdm

from edgeqa.errors import InputError, ModelError
from edgeqa.model.windows import Featuriser
from edgeqa_export.checkpoint import CHECKPOINT_FILE, Checkpoint, load_run, save_run
from edgeqa_export.datasets import Example, load_examples
from edgeqa_export.encoder import pack
from edgeqa_export.groups import Grouper
from edgeqa_export.loading import load_checkpoint
from edgeqa_export.loss import group_loss
from edgeqa_export.negatives import add_negatives
from edgeqa_export.recipes import RECIPES

_WARM_UP = 0.03
_DECAY = 0.8  # the share of the run over which the learning rate falls to zero
_SAVE_SECONDS = 120
_HOLD_OUT_FROM = 1000  # questions; fewer are too precious to set any aside


@dataclass(frozen=True)
class Plan:
    """A run ends at whichever of `epochs` and `max_minutes` comes first; the learning rate follows that."""

    recipe: str
    data: list[str]
    init: str | None = None
    epochs: float = 3
    max_minutes: float | None = None
    learning_rate: float | None = None
    seed: int = 0


def train(plan: Plan, run: Path, device_name: str = "auto") -> dict[str, object]:
    """Trains into the folder `run`, or resumes the run that is there. Returns the record of the run."""
    recipe, device = RECIPES[plan.recipe], _device(device_name)
    examples = _training_examples(plan)
    torch.manual_seed(plan.seed)
    checkpoint, saved = _start(plan, run)
    record = checkpoint.lineage[-1]
    featuriser = Featuriser(checkpoint.tokenizer, checkpoint.layout)
    examples = add_negatives(examples, featuriser)
    grouper = Grouper(examples, featuriser, recipe)

    encoder = checkpoint.encoder.to(device)
    encoder.words.requires_grad_(False)  # half the weights: frozen, they cost no time and keep rare words
    trained = [parameter for parameter in encoder.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)
    _restore(optimiser, saved)
    steps = max(1, round(plan.epochs * len(examples) / recipe.questions))

    @lru_cache(maxsize=2)
    def shuffled(epoch: int) -> list[Example]:
        return random.Random(f"{plan.seed} epoch {epoch}").sample(examples, len(examples))

    def progress() -> float:
        by_time = record["minutes"] / plan.max_minutes if plan.max_minutes else 0
        return float(max(record["steps"] / steps, by_time))

    saved_at = clock = time.monotonic()
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}", initial=progress()) as bar:
        while (done := progress()) < 1:
            rng = random.Random(f"{plan.seed} step {record['steps']}")
            seen = range(record["questions"], record["questions"] + recipe.questions)
            batch = [shuffled(i // len(examples))[i % len(examples)] for i in seen]
            groups = [group for example in batch for group in grouper.groups(example, rng)]
            with torch.autocast(device.type, torch.bfloat16, enabled=_has_bf16(device)):
                outputs = encoder(pack([window for group in groups for window in group.windows], device))
            loss = group_loss(outputs, groups)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained, 1.0)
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
        first = _first_checkpoint(plan).encoder.state_dict()
        for name, value in encoder.state_dict().items():
            value.lerp_(first.get(name, value).to(device), recipe.pulled_back)
    save_run(run, checkpoint, {})
    return record


def _training_examples(plan: Plan) -> list[Example]:
    examples = []
    for name in plan.data:
        usable = [example for example in load_examples(Path(name)) if example.contexts]
        if not usable:
            raise InputError(f"{name} has questions but no passages: run `edgeqa distant` on it first")
        examples += usable
    if len(examples) < _HOLD_OUT_FROM:
        return examples
    return [example for example in examples if not example.held_out] or examples


def _start(plan: Plan, run: Path) -> tuple[Checkpoint, dict[str, Tensor]]:
    """The checkpoint, whose last lineage entry is this run's record, and the optimiser's state."""
    # Names only: a lineage is published with its model, and must not tell of its maker's folders.
    settings = asdict(plan) | {"data": [Path(name).name for name in plan.data]}
    del settings["init"]
    if (run / CHECKPOINT_FILE).exists():
        checkpoint, saved = load_run(run)
        if changed := [key for key, value in settings.items() if checkpoint.lineage[-1].get(key) != value]:
            raise InputError(
                f"{run} holds a run with a different {' and '.join(changed)}: repeat its command to "
                f"resume it, or continue from it with --init {run} and a new -o"
            )
        return checkpoint, saved
    recipe = RECIPES[plan.recipe]
    checkpoint = _first_checkpoint(plan)
    record = settings | {"steps": 0, "questions": 0, "minutes": 0.0, "loss": 0.0}
    return replace(checkpoint.with_heads(recipe.spans, True), lineage=[*checkpoint.lineage, record]), {}


def _first_checkpoint(plan: Plan) -> Checkpoint:
    recipe = RECIPES[plan.recipe]
    return load_checkpoint(plan.init or recipe.checkpoint, "reader" if recipe.spans else "ranker")


def _device(name: str) -> torch.device:
    if name == "cuda" and not torch.cuda.is_available():
        raise ModelError(f"--device cuda: PyTorch {torch.__version__} finds no CUDA device")
    return torch.device("cuda" if name != "cpu" and torch.cuda.is_available() else "cpu")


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
