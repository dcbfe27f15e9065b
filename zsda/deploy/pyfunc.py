"""The loader that `mlflow.pyfunc.load_model` calls for a registered model."""

from typing import Any

import zsda


class _Predictor:
    def __init__(self, folder: str) -> None:
        self.model = zsda.load(folder)

    def predict(self, model_input: Any, params: Any = None) -> Any:
        """Takes what `Model.predict` does, or a data frame whose `path` or first column names files."""
        if hasattr(model_input, "columns"):
            model_input = list(model_input["path" if "path" in model_input.columns else model_input.columns[0]])
        return self.model.predict(model_input).to_pandas()


def _load_pyfunc(path: str) -> _Predictor:
    return _Predictor(path)
