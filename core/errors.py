"""The one exception that users are meant to see."""


class DubioError(Exception):
    """Input was refused. The message names the cause and, where there is one, the remedy."""
