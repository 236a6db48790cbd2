"""The exceptions that users are meant to see."""


class DubioError(Exception):
    """Input was refused. The message names the cause and, where there is one, the remedy."""


class DubioWarning(UserWarning):
    """The work went on, but posts were left out or something was assumed. A command prints the same as a line."""


class DamagedFile(DubioError):
    """One of dubio's own files cannot be understood, unlike one that is out of reach or from a newer release."""
