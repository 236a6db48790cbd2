"""The methods by name: those among the files of this folder, and those that the user's program has defined."""

from __future__ import annotations  # so that inspect.signature need not evaluate them

import importlib
import inspect
import pkgutil
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import DubioError

if TYPE_CHECKING:
    from .base.method import Method

_CORE = __name__.removesuffix("methods.registry")  # "dubio.core.", or "core." in a checkout

_built_in: dict[str, type[Method]] = {}
_own: dict[str, type[Method]] = {}


def is_built_in(method: type[Method]) -> bool:
    return method.__module__.startswith(_CORE)


def register(method: type[Method]) -> None:
    """Make a method known by its name. Every subclass of `Method` comes here as it is defined.

    Of the user's classes with one name, the last counts, so that a notebook's cell can be run again.
    """
    if is_built_in(method):
        if "name" in vars(method):  # a base class has none
            _built_in[method.name] = method
        return
    if "name" not in vars(method):
        method.name = method.__name__  # under an inherited name, its models would load as its parent's
    if not isinstance(method.name, str) or not method.name.strip():
        raise DubioError(f"The name of {method.__name__} must be a word, not {method.name!r}.")
    if method.name in all_methods():
        raise DubioError(f"{method.name!r} is one of dubio's own methods. Give {method.__name__} another name.")
    _own[method.name] = method


def name_of(method: str | type[Method]) -> str:
    """The name under which `get_method` gives this very class, even if another took that name since."""
    from .base.method import Method

    found = get_method(method) if isinstance(method, str) else method
    if not isinstance(found, type):
        raise DubioError(f"A method is a name or a class, not an object of {type(found).__name__}. dubio builds it.")
    if not issubclass(found, Method):
        raise DubioError(f"{found.__name__} must be a subclass of Method, or of Classifier if it gives logits.")
    if inspect.isabstract(found) or "name" not in vars(found):
        lacking = " and ".join(sorted(found.__abstractmethods__)) or "a name"
        raise DubioError(f"{found.__name__} is not a whole method: it lacks {lacking}.")
    register(found)
    return found.name


def all_methods() -> dict[str, type[Method]]:
    """The built-in methods."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f".{module.name}", __package__)
    return dict(sorted(_built_in.items()))


def own_method(name: str) -> type[Method] | None:
    """The user's method of this name, if their program has defined one."""
    return _own.get(name)


def get_method(name: str) -> type[Method]:
    """The class of a built-in method, or of the user's own."""
    methods = all_methods() | _own
    if name not in methods:
        raise DubioError(f"There is no method {name!r}. The methods are {', '.join(methods)}.")
    return methods[name]
