"""The syntax of RTF: nested groups of control words and text, which is in the code page of its font."""

import codecs
import re
from dataclasses import dataclass, field
from typing import NamedTuple

TOKEN = re.compile(rb"\\([a-zA-Z]+)(-?\d+)? ?|((?:\\'[0-9a-fA-F]{2}|[^\\{}]+)++)|\\(.)|([{}])", re.DOTALL)
ESCAPED_BYTE = re.compile(rb"\\'(..)")
SYMBOLS = {b"\\": "\\", b"{": "{", b"}": "}", b"~": "\xa0", b"_": "-"}
CHARSETS = {77: "mac_roman", 128: "cp932", 129: "cp949", 134: "gbk", 136: "cp950", 161: "cp1253", 162: "cp1254"}
CHARSETS |= {163: "cp1258", 177: "cp1255", 178: "cp1256", 186: "cp1257", 204: "cp1251", 222: "cp874", 238: "cp1250"}


class Word(NamedTuple):
    name: str
    number: int | None = None


@dataclass
class Group:
    items: "list[Group | Word | bytes | str]" = field(default_factory=list)
    """Bytes are text that is yet to be decoded."""

    @property
    def name(self) -> str:
        """The first control word, which gives the group's type."""
        return next((item.name for item in self.items[:2] if isinstance(item, Word) and item.name != "*"), "")

    @property
    def is_optional(self) -> bool:
        """Whether a reader that does not know the group's name should skip it."""
        return self.items[:1] == [Word("*")]

    def number(self, name: str) -> int | None:
        return next((item.number for item in self.items if isinstance(item, Word) and item.name == name), None)

    def contains(self, name: str) -> bool:
        return any(item.name == name or item.contains(name) for item in self.items if isinstance(item, Group))

    def child(self, name: str) -> "Group":
        return next((item for item in self.items if isinstance(item, Group) and item.name == name), Group())


def parse(data: bytes) -> Group:
    stack, at = [Group()], data.index(b"{\\rtf")
    while found := TOKEN.match(data, at):
        at = found.end()
        name, number, text, symbol, brace = found.groups()
        items = stack[-1].items
        if brace == b"{":
            items.append(group := Group())
            stack.append(group)
        elif brace:
            closed = stack.pop()
            if len(stack) == 1:
                return closed
        elif name == b"bin":
            at += max(int(number or 0), 0)
        elif name:
            items.append(Word(name.decode(), int(number) if number else None))
        elif text:
            if text := text.translate(None, b"\r\n"):
                items.append(ESCAPED_BYTE.sub(lambda code: bytes.fromhex(code[1].decode()), text))
        elif symbol:
            items.append(SYMBOLS.get(symbol) or Word("par" if symbol in b"\r\n" else symbol.decode("latin-1")))
    raise ValueError("the file is cut short")


def code_pages(document: Group) -> dict[int | None, str]:
    """Maps font numbers to code pages. The key None gives the document's default."""
    try:
        pages: dict[int | None, str] = {None: codecs.lookup(f"cp{document.number('ansicpg') or 1252}").name}
    except LookupError:
        pages = {None: "mac_roman"}
    fonts, font = document.child("fonttbl").items, None
    for item in (inner for entry in fonts for inner in (entry.items if isinstance(entry, Group) else [entry])):
        if isinstance(item, Word) and item.name == "f":
            font = item.number
        elif isinstance(item, Word) and item.name == "fcharset" and item.number in CHARSETS:
            pages[font] = CHARSETS[item.number]
        elif isinstance(item, bytes) and item.strip(b" ;") in (b"Symbol", b"Wingdings"):
            pages[font] = item.strip(b" ;").decode()
    return pages
