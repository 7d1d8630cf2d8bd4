"""Everything that a model is asked, as Jinja templates. Values are filled in once, and never read as templates."""

from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from autoagents_studio.core.values import fingerprint


def _quoted(text: str, tag: str) -> str:
    """Set a text off, unchanged, between tags that it cannot close itself."""
    while f"</{tag}>" in text:
        tag += "_"
    return f"<{tag}>\n{text}\n</{tag}>"


_templates = Environment(
    loader=PackageLoader("autoagents_studio", "prompts"),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters["quoted"] = _quoted


def render(name: str, /, **values: object) -> str:
    return _templates.get_template(f"{name}.j2").render(values).strip()


def names() -> list[str]:
    return [name.removesuffix(".j2") for name in _templates.list_templates(["j2"])]


@cache
def edition(*folders: str) -> str:
    """Changes whenever a template in these folders does."""
    assert _templates.loader
    chosen = [name for name in names() if name.startswith(folders)]
    return fingerprint([_templates.loader.get_source(_templates, f"{name}.j2")[0] for name in chosen])
