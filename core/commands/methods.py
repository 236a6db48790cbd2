"""`dubio methods`."""

import json
from argparse import Namespace

from ..models.methods import all_methods


def run(options: Namespace) -> int:
    methods = [
        {"name": name, "summary": method.summary, "uncertainty": method.fused_uncertainty}
        for name, method in all_methods().items()
    ]
    if options.json:
        print(json.dumps(methods))
    else:
        for method in methods:
            print(f"{method['name']:<13}{method['summary']}\n{'':<13}Fused uncertainty: {method['uncertainty']}")
    return 0
