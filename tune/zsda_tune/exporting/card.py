"""The model card: what a model was made from, and what is and is not known about it."""

from pathlib import Path

from zsda.deploy.folder import SYNTHESIZER
from zsda_tune.record import Record
from zsda_tune.text import markdown, short
from zsda_tune.trial import Run, Trial

CARD = "MODEL_CARD.md"


def card(record: Record, trial: Trial, run: Run, position: int, classes: list[str], folder: Path) -> str:
    edition, values = record.editions[trial.edition], record.values(trial)
    task = edition["spec"].get("task") or edition["spec"]["tasks"][position]
    side, metrics = edition["tasks"][position]["side"], run["metrics"]
    unknown = ["Images unlike both domains, or of other classes: the model always names one of its own classes."]
    unknown += ["Calibration: `confidence` orders predictions, and is not the chance that one is right."]
    if "target_accuracy" not in metrics:
        unknown.insert(0, "Accuracy in the target domain: the task has no `target_test`. `score` only ranks trials.")
    elif record.objective == "target_accuracy":
        unknown.insert(0, "Accuracy on unseen target images: the trial was chosen on the test images.")
    if len(edition["seeds"]) == 1:
        unknown.append("How much the figures vary from seed to seed.")
    notes = []
    if trial.reference:
        notes.append("This model was trained on labelled target images. It is a reference, and not zero-shot.")
    if "backbone.name" in values:
        notes.append(f"It contains the pretrained {markdown(values['backbone.name'])}, whose licence applies.")
    if (folder / SYNTHESIZER).exists():
        notes.append(
            f"`{SYNTHESIZER}` serves `zsda synthesize` only, and may hold training images. Delete it before you "
            "share the model with someone who may not see them. A GAN's images are model-labelled."
        )

    def listed(items: dict[str, object]) -> str:
        return "\n".join(f"- {markdown(name)}: {markdown(short(value))}" for name, value in items.items())

    sections = [
        f"# {markdown(record.name)}, trial {trial.number}",
        f"Classifies images as one of: {markdown(', '.join(classes))}.",
        *notes,
        "## Use",
        f"`zsda predict FOLDER IMAGES...`, or `zsda.load(FOLDER).predict(images)`. Each image is scaled whole to "
        f"{side} by {side} pixels. `model.onnx` does that itself: it takes `images`, upright RGB as uint8 of shape "
        "(count, height, width, 3), and gives `probabilities` in the order of `classes.txt`.",
        "## Data",
        listed(task),
        "## Method",
        f"The study has {len(record.ranked())} complete trials, ranked by {markdown(record.objective)}. "
        f"This model is from seed {run['seed']}, the best by that measure of {len(edition['seeds'])}.",
        listed(values),
        "## Measured",
        f"Accuracies are percentages. `score` (version {edition['score_version']}) uses no target test images.",
        listed(dict(metrics)),
        "## Not measured",
        "\n".join(f"- {line}" for line in unknown),
        "## Versions",
        listed(edition["versions"]),
    ]
    return "\n\n".join(sections) + "\n"
