"""What `dubio app` tells the server that it starts."""

import json
import os
from dataclasses import asdict, dataclass, field
from urllib.parse import urlsplit

from ..encoders.cache import IN_MEMORY_VARIABLE
from ..inference.catalog import DEFAULT

VARIABLE = "DUBIO_LAUNCH"
LOOPBACK = "127.0.0.1"
FIRST_PORT = 8501  # as in Streamlit


@dataclass(frozen=True)
class Launch:
    """When `shared`, every browser that does not know the `secret` is a visitor.

    Attributes:
        data: The name of a remembered source.
        address: Where a shared app listens besides loopback.
        public_url: Where visitors reach it, if that is through a reverse proxy.
    """

    model: str = DEFAULT
    data: str | None = None
    shared: bool = False
    address: str = LOOPBACK
    port: int = FIRST_PORT
    public_url: str | None = None
    secret: str = field(default="", repr=False)

    @property
    def own_url(self) -> str:
        """Browsers offer the camera on loopback, which they do not on a plain address in the network."""
        return f"http://{LOOPBACK}:{self.port}"

    @property
    def visitors_url(self) -> str:
        return self.public_url or f"http://{self.address}:{self.port}"

    @property
    def hosts(self) -> list[str]:
        """The names by which the app may be asked for. Any other could be DNS rebinding."""
        return list(dict.fromkeys([LOOPBACK, "localhost", self.address, str(urlsplit(self.visitors_url).hostname)]))

    def environment(self) -> dict[str, str]:
        variables = {VARIABLE: json.dumps(asdict(self))}
        if self.shared:
            variables[IN_MEMORY_VARIABLE] = "1"
        return variables

    @classmethod
    def current(cls) -> Launch:
        return cls(**json.loads(os.environ.get(VARIABLE, "{}")))
