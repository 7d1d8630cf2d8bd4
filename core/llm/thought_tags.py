"""Thoughts that a server leaves at the start of a reply's text, between the tags that the model was trained on."""

import re

_NAME = r"(?:\w+:)?(?:think|thinking|thoughts?|reason|reasoning|reflection|scratchpad|scratch_pad|inner_monologue)"
TAGS = (
    (rf"<{_NAME}>", rf"</{_NAME}>"),
    (r"\[THINK\]", r"\[/THINK\]"),
    (r"◁think▷", r"◁/think▷"),
    (r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    (r"<\|START_THINKING\|>", r"<\|END_THINKING\|>"),
    (r"<\|channel>thought", r"<channel\|>"),
    (r"<\|channel\|>analysis<\|message\|>", r"<\|end\|>(?:<\|start\|>assistant)?(?:<\|channel\|>final<\|message\|>)?"),
)
OPENED = [re.compile(rf"\s*{opening}(.*?)(?:{closing}|\Z)\s*", re.S | re.I) for opening, closing in TAGS]
# Some chat templates put the opening tag in the prompt, so that the reply holds only the closing one.
CLOSING = re.compile(rf"(?<![ `'\"])(?:{'|'.join(closing for _, closing in TAGS)})(?:[ \t]*(?:\n|\Z)\s*|(?=[A-Z{{#*]))")
NO_THOUGHTS = re.compile("|".join(["```", *(opening for opening, _ in TAGS)]), re.I)


def split_thoughts(text: str) -> tuple[list[str], str]:
    """The thoughts, and the text that follows them."""
    thoughts, start = [], 0
    while found := next(filter(None, (tags.match(text, start) for tags in OPENED)), None):
        thoughts.append(found[1])
        start = found.end()
    if not start and (closing := CLOSING.search(text)) and not NO_THOUGHTS.search(text, 0, closing.start()):
        return [text[: closing.start()]], text[closing.end() :]
    return thoughts, text[start:]
