"""Saved mail: its headers, its body, and each attached file under a heading."""

import email
import email.policy
import mimetypes
from collections.abc import Iterator
from email.message import EmailMessage
from typing import cast

from ...text.strings import decode
from .formats import inner_parts
from .html import markdown
from .limits import Source
from .text_marks import Part, blocks, heading

HEADERS = ("From", "To", "Cc", "Bcc", "Date", "Subject")


def read(source: Source) -> Iterator[Part]:
    data = source.data
    if data.startswith((b"\xef\xbb\xbf", b"\xff\xfe", b"\xfe\xff")):
        data = decode(data).removeprefix("\ufeff").encode()
    message = email.message_from_bytes(data.lstrip(), policy=email.policy.default)
    headers = [f"{name}: {value}" for name in HEADERS for value in message.get_all(name, ())]
    leaves = list(_leaves(message))
    body = [_text(leaf) for leaf in leaves if _is_body(leaf)]
    files = [text for leaf in leaves if not _is_body(leaf) for text in _attached(source, leaf)]
    yield "", blocks(["\n".join(headers), *body, *files])


def _leaves(part: EmailMessage) -> Iterator[EmailMessage]:
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    children = cast(list[EmailMessage], list(part.iter_parts()))
    # Alternatives come from the plainest to the richest, which is the one that a mail program shows.
    if part.get_content_subtype() == "alternative":
        shown = [child for child in children if child.is_multipart() or _is_body(child)]
        children = [*shown[-1:], *(child for child in children if child not in shown)]
    for child in children:
        yield from _leaves(child)


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _bytes(part: EmailMessage) -> bytes:
    if part.is_multipart():
        return b"\n".join(inner.as_bytes() for inner in cast(list[EmailMessage], part.get_payload()))
    return cast(bytes, part.get_payload(decode=True))


def _text(part: EmailMessage) -> str:
    # Mail labelled Latin-1 often contains the euro signs and curly quotes of Windows-1252.
    charset = part.get_content_charset("utf-8")
    try:
        text = _bytes(part).decode("cp1252" if charset == "iso-8859-1" else charset)
    except (LookupError, UnicodeError):
        text = decode(_bytes(part))
    return markdown(text) if part.get_content_subtype() == "html" else text


def _attached(source: Source, part: EmailMessage) -> Iterator[str]:
    name = part.get_filename() or f"unnamed{mimetypes.guess_extension(part.get_content_type()) or ''}"
    if part.get_content_type() == "message/rfc822" and not name.lower().endswith(".eml"):
        name += ".eml"
    return attached_file(source, name, _bytes(part))


def attached_file(source: Source, name: str, data: bytes) -> Iterator[str]:
    for place, text in inner_parts(source, name, data):
        yield f"{heading(1, place)}\n(attached to the mail)\n{text}"
