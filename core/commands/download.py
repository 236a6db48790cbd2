"""`dubio download`."""

from argparse import Namespace

from ..models.catalog import DEFAULT
from ..models.encoders import get_encoder
from ..models.saved import Model


def run(options: Namespace) -> int:
    for view in Model.load(options.model or DEFAULT).method.views.values():
        checkpoint = get_encoder(view.encoder).checkpoint
        print(f"{checkpoint.repo} is in {checkpoint.folder()}")
    print("dubio now works offline.")
    return 0
