"""OpenDocument texts as Markdown."""

from collections.abc import Iterator

from .limits import Source
from .notation import Part, blocks, remark
from .opendocument import OpenDocument
from .package import Package


def read(source: Source) -> Iterator[Part]:
    document = OpenDocument(Package(source))
    (body,) = document.content.findall("body/text")
    margins = (
        remark(margin.tag.partition("-")[0], document.flat(margin))
        for margin in document.page_styles.findall("master-styles/master-page/*")
        if margin.tag.startswith(("header", "footer")) and margin.get("display") != "false"
    )
    yield "", blocks([*dict.fromkeys(margins), *document.blocks(body)])
