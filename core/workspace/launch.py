"""What `dubio app` tells the server that it starts."""

import json
import os
from dataclasses import asdict, dataclass

from ..encoders.cache import IN_MEMORY_VARIABLE
from ..inference.catalog import DEFAULT

VARIABLE = "DUBIO_LAUNCH"


@dataclass(frozen=True)
class Launch:
    """`data` names a remembered source. When `shared`, every browser session is a visitor."""

    model: str = DEFAULT
    data: str | None = None
    shared: bool = False

    def environment(self) -> dict[str, str]:
        variables = {VARIABLE: json.dumps(asdict(self))}
        if self.shared:
            variables[IN_MEMORY_VARIABLE] = "1"
        return variables

    @classmethod
    def current(cls) -> "Launch":
        return cls(**json.loads(os.environ.get(VARIABLE, "{}")))
