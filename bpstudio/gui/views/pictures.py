"""Some of the rows as pictures, each with the network's answer, where the inputs are pixels."""

from bpstudio.data.split import PARTS
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.row_picture import RowPictures
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.pictures.image_inputs import labelled_pictures, table_pictures
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted

_SHOWN = 24


class PicturesView(View):
    """Shows some rows as pictures: held-out rows, if there are any."""

    interval = 0.25

    def __init__(self, document: Document) -> None:
        self.pictures = RowPictures()
        help = "Some rows as pictures. Under each is its target, and the answer if that differs."
        super().__init__(document, "pictures", "Pictures", help, self.pictures)

    def draw(self, state: Workspace) -> None:
        experiment, dataset = state.experiment, state.experiment.dataset
        part, rows = next(
            (p, r) for p, r in [*zip(PARTS, dataset.split, strict=True)][::-1] if len(r)
        )
        rows = rows[spread_rows(len(rows), _SHOWN)]
        if table_pictures(experiment.encoded, rows[:1]) is None:
            self.show_empty("The inputs are not the pixels of a picture.")
            return
        self.pictures.show_pictures(*labelled_pictures(experiment, rows))
        self.say(
            f"{counted(len(rows), f'{part} row')}. A frame marks a wrong answer: right → given."
        )
