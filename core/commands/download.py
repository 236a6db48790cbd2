"""`dubio download`."""

from argparse import Namespace

from ..models.catalog import DEFAULT
from ..models.encoders import get_encoder
from ..models.saved import Model
from .common import terminal_progress


def run(options: Namespace) -> int:
    for view in Model.load(options.model or DEFAULT).method.views.values():
        encoder = get_encoder(view.encoder)
        with terminal_progress() as progress:
            encoder.network(progress)
        print(f"{encoder.checkpoint.repo} is in {encoder.checkpoint.folder()}")
    print("dubio now works offline.")
    return 0
