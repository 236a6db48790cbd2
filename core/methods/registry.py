"""The methods by name, found among the files of this folder. Nothing needs registering."""

import importlib
import pkgutil
from pathlib import Path

from ..errors import DubioError
from .base.method import Method


def all_methods() -> dict[str, type[Method]]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f".{module.name}", __package__)
    found, pending = {}, Method.__subclasses__()
    while pending:
        method = pending.pop()
        pending += method.__subclasses__()
        if "name" in vars(method):
            found[method.name] = method
    return dict(sorted(found.items()))


def get_method(name: str) -> type[Method]:
    methods = all_methods()
    if name not in methods:
        raise DubioError(f"There is no method {name!r}. The methods are {', '.join(methods)}.")
    return methods[name]
