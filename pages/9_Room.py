"""What does the room make of the model, and the model of the room?"""

from core.ui.session import is_visitor
from core.ui.shell import section, start_page
from core.ui.views import room
from core.workspace.launch import Launch


@section
def body() -> None:
    if not Launch.current().shared:
        room.explain_sharing()
    elif is_visitor():
        room.invite()
    else:
        room.present()


start_page("Room")
body()
