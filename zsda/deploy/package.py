"""Turns the results of one run into a model folder."""

from pathlib import Path

from torch import nn

from zsda.deploy import folder as files
from zsda.deploy import to_onnx
from zsda.deploy.synthesis import Results, synthesizer_of
from zsda.nets.backbone import Backbone
from zsda.nets.classifier import Classifier
from zsda.nets.saved import restore
from zsda.pipeline.serialize import encode


def write_model(folder: Path, results: Results, side: int) -> list[str] | None:
    """The model's classes, or None if the pipeline has no `classifier` stage of the built-in kind."""
    classifier = results["classifier"]() if "classifier" in results else {}
    network = classifier.get("network")
    if not (side and isinstance(network, dict) and {"spec", "weights"} == set(network) and "classes" in classifier):
        return None
    networks: dict[str, nn.Module] = {}
    if len(network["spec"]["shape"]) == 1:
        networks["backbone"] = restore(Backbone, results["backbone"]()["network"])
    networks["classifier"] = restore(Classifier, network)
    folder.mkdir(parents=True, exist_ok=True)
    files.write(folder, networks, classifier["classes"], side)
    to_onnx.write(folder / files.ONNX, nn.Sequential(*networks.values()), side, classifier["classes"])
    if "backbone" not in networks and (synthesizer := synthesizer_of(results)):
        (folder / files.SYNTHESIZER).write_bytes(encode(synthesizer))
    return classifier["classes"]
