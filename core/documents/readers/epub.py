"""EPUB books: their pages of HTML, in reading order."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from bs4 import BeautifulSoup

from ...errors import BadInput
from ...text.strings import decode
from ..gaps import Gap, not_read
from .html import markdown
from .limits import Source
from .office.package import Package, value
from .text_marks import Part, blocks

DECLARATION = re.compile(r"\A\s*<\?xml.*?\?>")


def read(source: Source) -> Iterator[Part]:
    package = Package(source)
    main = value(package.xml("META-INF/container.xml"), ".//rootfile", attribute="full-path")
    if (book := package.xml(main)).tag != "package":
        raise ValueError("not a book")
    addresses = {item.get("id"): unquote(item.get("href", "")) for item in book.iter("item")}
    folder = posixpath.dirname(main)
    paths = [posixpath.normpath(posixpath.join(folder, addresses[one.get("idref")])) for one in book.iter("itemref")]
    encrypted = {unquote(one.get("URI", "")) for one in package.xml("META-INF/encryption.xml").iter("CipherReference")}
    if encrypted.intersection(paths):
        raise BadInput(f"'{source.name}' is copy-protected. Attach a copy that is not.")
    yield "", blocks(_page(package, path) for path in paths)


def _page(package: Package, path: str) -> str:
    """With the book's style sheets in it, which may be all that tells 10⁶ from 106."""
    if not (data := package.data(path)):
        return not_read(Gap.PAGE, reason="It is missing.")
    page = BeautifulSoup(DECLARATION.sub("", decode(data)), "lxml")
    for link in page.select("link[rel=stylesheet][href]"):
        address = posixpath.normpath(posixpath.join(posixpath.dirname(path), unquote(str(link["href"]))))
        link.replace_with(page.new_tag("style", string=decode(package.data(address))))
    return markdown(str(page))
