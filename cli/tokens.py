"""The command that makes and withdraws tokens for the HTTP API."""

from typing import Annotated

from typer import Argument, Option

from .console import put, say
from .options import opened


def token(
    name: Annotated[str, Argument(metavar="NAME", help="Its label, such as the program that will use it.")],
    revoke: Annotated[bool, Option("--revoke", help="Withdraw the token of this name.")] = False,
) -> None:
    """Print a new token for the HTTP API. It is not shown again."""
    with opened() as actions:
        if revoke:
            actions.api_tokens.withdraw(name)
            say("The token is withdrawn.")
        else:
            put(actions.api_tokens.make(name))
