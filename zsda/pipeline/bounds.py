"""Types for a stage's fields that state which values make sense."""

import math
from dataclasses import dataclass
from typing import Annotated


@dataclass(frozen=True)
class Between:
    """Inclusive bounds, for use in `Annotated`."""

    low: float
    high: float = math.inf

    def __str__(self) -> str:
        return f"at least {self.low:g}" if self.high == math.inf else f"from {self.low:g} to {self.high:g}"


Count = Annotated[int, Between(1)]
Steps = Annotated[int, Between(0)]
BatchSize = Annotated[int, Between(2)]  # batch norm needs two samples
Weight = Annotated[float, Between(0)]
Share = Annotated[float, Between(0, 1)]
