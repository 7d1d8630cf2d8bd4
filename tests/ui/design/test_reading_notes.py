from streamlit.testing.v1 import AppTest

from autoagents_studio.core.design.model import Design
from autoagents_studio.core.documents.attachments import Upload
from autoagents_studio.ui import routes, session
from autoagents_studio.ui.components.literal_text import literal
from support.documents import SAVED


def test_what_was_not_read_is_listed_beside_its_attachment_and_marked_in_its_text(studio, actions, monkeypatch):
    monkeypatch.setattr(session, "studio", lambda: studio)
    monkeypatch.setattr(routes, "link", lambda *_, **__: None)
    deck = Upload("pitch.pptx", (SAVED / "libreoffice" / "pitch.pptx").read_bytes())
    design = actions.designs.with_uploads(Design(task="Sum up."), [deck, Upload("a.txt", b"(not read: page)")])
    app = AppTest.from_file(routes.FOLDER / "design.py", default_timeout=60)
    app.query_params["id"] = id_ = actions.designs.create(design, "Created")
    app.session_state[f"{id_} tab"] = "Attachments"
    (note,) = [element.value for element in app.run().markdown if "Not read" in element.value]
    assert literal("Not read: 1 picture (slide 1).") in note

    app.session_state[f"{id_} tab"] = "Attachments"
    next(toggle for toggle in app.toggle if toggle.label == "Show the text").set_value(True).run()
    assert "b) Paint\n(not read: picture “Site plan”)" in app.code[0].value
