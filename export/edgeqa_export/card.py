"""The model card that an export starts with: what is known of the model's making."""

from typing import Any

from edgeqa.model.manifest import ModelManifest


def model_card(manifest: ModelManifest, errors: dict[str, float]) -> str:
    lines = ["# Model card", "", f"Languages: {', '.join(manifest.languages)}."]
    for role, network in (("Reader", manifest.reader), ("Ranker", manifest.ranker)):
        if network:
            size = f"{network.shape['layers']} layers of {network.shape['hidden']} units, {network.precision}."
            lines += ["", f"## {role}", "", size, "", *(f"1. {_step(step)}" for step in network.lineage)]
    lines += ["", "## Error against PyTorch", "", "| graph | root-mean-square error of the logits |", "| --- | --- |"]
    lines += [f"| `{name}` | {error:.2%} |" for name, error in errors.items()]
    lines += [
        "",
        "## Licences and scores",
        "",
        "The terms of the checkpoints and data above apply to these weights.",
        "`edgeqa eval FILE --model FOLDER` scores them.",
    ]
    return "\n".join(lines) + "\n"


def _step(step: dict[str, Any]) -> str:
    if "checkpoint" in step:
        return f"Started from `{step['checkpoint']}`."
    if "restored_from" in step:
        return f"Restored from exported {step['restored_from']} weights."
    return (
        f"Trained by the recipe `{step['recipe']}` on {', '.join(f'`{name}`' for name in step['data'])}: "
        f"{step['questions']:,} questions in {step['minutes']:.0f} minutes, seed {step['seed']}."
    )
