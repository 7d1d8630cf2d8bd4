import pytest

from autoagents_studio.core.text.strings import decode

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


@pytest.mark.parametrize(("encoding", "text"), [(name, text) for name, texts in SHORT_TEXTS.items() for text in texts])
def test_a_few_words_are_read_in_their_own_code_page(encoding, text):
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize("stray", [b"\xff", b"\xe9", b"\xe2\x82"])
def test_a_bad_byte_in_utf8_spoils_only_itself(stray):
    assert decode("café ".encode() + stray + b" open") == "café \ufffd open"
