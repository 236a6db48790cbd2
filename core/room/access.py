"""Who is asking: the presenter, or which visitor.

The presenter's link is traded at once for a cookie that scripts cannot read. So the secret is in no address bar, page
or copied link, and yet every tab, page and reload of that browser has it. Addresses count for nothing: behind a proxy
they are all the same.
"""

import hashlib
import hmac
import os
import re
import secrets
from collections.abc import Mapping
from urllib.parse import urlencode

from ..errors import DubioError
from ..workspace.launch import Launch

SECRET_VARIABLE = "DUBIO_PRESENTER_SECRET"
SHORTEST_SECRET = 16
VISITOR_COOKIE = "dubio-visitor"
PRESENTER_PATH, JOIN_PATH = "/presenter", "/join"


def new_token() -> str:
    """128 random bits, for a name that nobody can guess."""
    return secrets.token_hex(16)


def presenters_secret() -> str:
    """A new one for each start, unless the environment has one for a link that outlasts a restart."""
    given = os.environ.get(SECRET_VARIABLE, "")
    if 0 < len(given) < SHORTEST_SECRET:
        raise DubioError(f"{SECRET_VARIABLE} could be guessed. Give it at least {SHORTEST_SECRET} characters.")
    return given or new_token()


def presenters_link(launch: Launch, base: str) -> str:
    return f"{base}{PRESENTER_PATH}?{urlencode({'key': launch.secret})}"


def join_link(launch: Launch) -> str:
    return launch.visitors_url + JOIN_PATH


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def is_secret(given: str, launch: Launch) -> bool:
    return bool(launch.secret) and hmac.compare_digest(_digest(given), _digest(launch.secret))


def presenters_cookie(launch: Launch) -> tuple[str, str]:
    """Its name and value. Browsers share cookies among a host's ports, so the name tells two apps apart."""
    return f"dubio-presenter-{launch.port}", _digest(launch.secret)


def is_presenter(cookies: Mapping[str, str], launch: Launch) -> bool:
    name, value = presenters_cookie(launch)
    return bool(launch.secret) and hmac.compare_digest(_digest(cookies.get(name, "")), _digest(value))


def visitor_of(cookies: Mapping[str, str]) -> str | None:
    """The token that this browser was given with its first page. Only that browser ever learns it."""
    token = cookies.get(VISITOR_COOKIE, "")
    return token if re.fullmatch("[0-9a-f]{32}", token) else None
