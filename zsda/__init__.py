"""Zero-shot domain adaptation: pipelines of stages, and the methods built from them."""

from zsda.errors import InputError
from zsda.pipeline.context import Context

__all__ = ["Context", "InputError"]
