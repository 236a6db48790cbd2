"""`dubio methods`."""

import json
from argparse import Namespace

from ..methods.registry import all_methods


def run(options: Namespace) -> int:
    methods = [
        {"name": name, "summary": method.summary, "uncertainty": method.fused_uncertainty, "caveat": method.caveat}
        for name, method in all_methods().items()
    ]
    if options.json:
        print(json.dumps(methods))
    else:
        for method in methods:
            lines = [method["summary"], f"Fused uncertainty: {method['uncertainty']}"]
            if method["caveat"]:
                lines.append(f"Caveat: {method['caveat']}")
            print(f"{method['name']:<15}" + f"\n{'':<15}".join(lines))
    return 0
