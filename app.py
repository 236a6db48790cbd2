"""What does the model make of a post, and how likely is it to be wrong?"""

from core.ui.shell import section, start_page
from core.ui.views import predict


@section
def body() -> None:
    predict.show()


start_page("Predict")
body()
