import shutil
from pathlib import Path

import pytest

from autoagents_studio.core.text.strings import decode, detect_encoding
from autoagents_studio.core.warnings import WarningCode, encoding_warnings
from support.documents import SAVED
from support.teams import team

SHORT_TEXTS = {
    "cp1252": ["Item,£5", "name,price\nCrème,€3", "José;Müller;Søren", "São João;ação", "25°C ± 2 µm ½", "È vero;Sète"],
    "cp1250": ["Miasto;cena\nŁódź;12 zł", "Město;cena\nPlzeň;12 Kč\nTřebíč;9", "Győr;Pécs;fűtés;idő"],
    "cp1251": ["Город;цена\nМосква;12", "да;нет"],
    "cp1253": ["Αθήνα;5\nΠάτρα;3"],
    "cp1254": ["Şehir;fiyat\nİstanbul;5\nMuğla;3"],
    "cp932": ["名前,値段\n東京,100\n"],
    "gbk": ["姓名,价格\n北京,100\n上海,5"],
    "utf-16-le": ["a;b\n£5;é\n"],
    "utf-8": ["é", "a \ufffd b"],
}


SENTENCES = {
    "cp1252": "Dear Mr Müller, the price of the café is £118 – that’s all.\n" * 5,
    "cp1254": "Müşteri ödemeyi geç yaptı. Şirket yeni sözleşme hazırladı.",
    "cp1251": "Покупатель оплачивает поставку в течение месяца.",
    "utf-16": "a;b\n£5;é\n",
}


@pytest.mark.parametrize(("encoding", "text"), SENTENCES.items())
def test_sentences_are_read_in_their_own_encoding_without_a_warning(encoding, text):
    assert (decode(text.encode(encoding)), encoding_warnings("", text.encode(encoding))) == (text, [])


@pytest.mark.parametrize(("encoding", "text"), [(name, text) for name, texts in SHORT_TEXTS.items() for text in texts])
def test_a_few_words_are_read_rightly_or_warned_of(encoding, text):
    assert decode(text.encode(encoding)) == text or encoding_warnings("", text.encode(encoding))


@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\xe2\x82"])
def test_a_bad_byte_in_utf8_is_warned_of(stray):
    assert encoding_warnings("", "café ".encode() + stray + b" open")


@pytest.mark.parametrize("name", ["coach-fares.csv", "shift-log.txt"])
@pytest.mark.parametrize("is_packed", [False, True])
def test_an_assumed_encoding_is_named_beside_the_attachment_and_in_the_warnings(
    studio, actions, tmp_path, name, is_packed
):
    file = SAVED / "cases" / name
    assumed, _ = detect_encoding(file.read_bytes())
    if is_packed:
        file = Path(shutil.make_archive(tmp_path / "packed", "zip", file.parent, name))

    report = studio.run(team=team({"a": ""}), attach=[file])

    design_id = actions.designs.create(actions.inspection.view(report["id"]).design, "Copied")
    (note,) = actions.attachments.reading_notes(design_id, [file.name])[file.name]
    assert note.endswith(WarningCode.ENCODING_ASSUMED.of(encoding=assumed).text)
    assert [warning for warning in report["warnings"] if note in warning and file.name in warning]
