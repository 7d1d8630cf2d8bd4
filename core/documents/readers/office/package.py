"""The files of Office and LibreOffice, which are zip archives of XML parts."""

import posixpath
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, fromstring

from ....errors import BadInput
from ...file_types import suffix
from ..limits import Source

COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
"""The signature of an Office file that is encrypted, or from before 2007."""
ON = ("1", "true", "on")


class Relation(NamedTuple):
    kind: str
    target: str
    """The path of a part, or an address."""


class Package:
    def __init__(self, source: Source) -> None:
        if source.data.startswith(COMPOUND_FILE):
            raise locked(source.name)
        self._archive = source.unzipped()
        self._paths = {path.lower().replace("\\", "/"): path for path in self._archive.namelist()}
        self._relations: dict[str, dict[str, Relation]] = {}
        if b"encryption-data" in self.data("META-INF/manifest.xml"):
            raise locked(source.name)

    def data(self, path: str) -> bytes:
        """Empty for a part that is not there."""
        return self._archive.read(self._paths[path.lower()]) if path.lower() in self._paths else b""

    def xml(self, path: str) -> Element:
        """Parses a part and strips its namespaces, which vary by version. Relation attributes keep an `r:` prefix."""
        root = fromstring(self.data(path) or b"<missing/>")
        for element in root.iter():
            element.tag = _local(element.tag)
            if element.attrib:
                element.attrib = {_local(name): value for name, value in element.attrib.items()}
        # Office writes newer features twice, the second time for older programs.
        for parent in [parent for parent in root.iter() if parent.find("AlternateContent") is not None]:
            parent[:] = [kept for child in parent for kept in _first_alternative(child)]
        return root

    def relations(self, path: str) -> dict[str, Relation]:
        if path not in self._relations:
            folder, name = posixpath.split(path)
            listed = self.xml(posixpath.join(folder, "_rels", f"{name}.rels"))
            self._relations[path] = {entry.get("Id", ""): _relation(folder, entry) for entry in listed}
        return self._relations[path]

    def target(self, path: str, id_: str | None) -> str:
        return self.relations(path).get(id_ or "", Relation("", "")).target

    def related(self, path: str, kind: str) -> str:
        """The path of the first part of that kind. The main part is the package's "officeDocument"."""
        return next((found.target for found in self.relations(path).values() if found.kind == kind), "")


def locked(name: str) -> BadInput:
    return BadInput(
        f"'{name}' is locked with a password, or is in an old Office format. "
        f"Save a copy as {suffix(name)} without a password, and attach that."
    )


def value(element: Element | None, path: str, default: str = "", attribute: str = "val") -> str:
    found = None if element is None else element.find(path)
    return default if found is None else found.get(attribute, default)


def is_on(element: Element | None, path: str) -> bool:
    found = None if element is None else element.find(path)
    return found is not None and found.get("val", "1") in ON


def all_text(element: Element | None) -> str:
    return "" if element is None else "".join(text.text or "" for text in element.iter("t"))


def within(parent: Element, tag: str) -> Iterator[Element]:
    """The outermost descendants with this tag. Rows and cells may be wrapped in groups, and contain nested tables."""
    for child in parent:
        yield from [child] if child.tag == tag else within(child, tag)


def _first_alternative(element: Element) -> list[Element]:
    if element.tag != "AlternateContent":
        return [element]
    return [kept for choice in element[:1] for child in choice for kept in _first_alternative(child)]


@cache
def _local(name: str) -> str:
    space, _, local = name.rpartition("}")
    return f"r:{local}" if "officeDocument" in space and space.endswith("/relationships") else local


def _relation(folder: str, entry: Element) -> Relation:
    target = entry.get("Target", "")
    if entry.get("TargetMode") != "External":
        target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
    return Relation(entry.get("Type", "").rpartition("/")[2], target)
