"""Outlook's saved mail, read as any other mail is."""

from collections.abc import Iterator

from oxmsg import Message

from ..gaps import Gap, not_read
from .html import markdown
from .limits import Source
from .mail import attached_file
from .text_marks import Part, blocks

RECIPIENT_TYPE, DISPLAY_NAME, SHORT_FILE_NAME, COMPRESSED_RTF = 0x0C15, 0x3001, 0x3704, 0x1009
HEADERS = {1: "To", 2: "Cc", 3: "Bcc"}
SAVE_IT = "Save it from Outlook, and attach it."


def read(source: Source) -> Iterator[Part]:
    message = Message.load(source.data)
    recipients = [
        (HEADERS.get(one.properties.int_prop_value(RECIPIENT_TYPE) or 1, "To"), f"{one.name} <{one.email_address}>")
        for one in message.recipients
    ]
    headers = [("From", message.sender), *recipients, ("Date", message.sent_date), ("Subject", message.subject)]
    body = markdown(message.html_body) if message.html_body else message.body or ""
    if not body.strip() and message.properties.binary_prop_value(COMPRESSED_RTF):
        body = not_read(Gap.PASSAGE, reason="Its body is only in Outlook's rich text. Save the mail as HTML or PDF.")
    files: list[str] = []
    for one in message.attachments:
        names = (one.properties.str_prop_value(key) for key in (SHORT_FILE_NAME, DISPLAY_NAME))
        name = (one.file_name or next(filter(None, names), "unnamed")).rstrip("\0")
        files += attached_file(source, name, one.file_bytes) if one.file_bytes else [not_read(Gap.FILE, name, SAVE_IT)]
    yield "", blocks(["\n".join(f"{name}: {text}" for name, text in headers if text), body, *files])
