"""smolagents' CodeAgent on one task of the public sets, with JSON on stdin and stdout.

The model's code runs in smolagents' own interpreter, in the current folder, and not in a sandbox.
"""

import json
import sys
from contextlib import redirect_stdout, suppress
from pathlib import Path

from smolagents import AgentError, CodeAgent, OpenAIModel

STEPS = 4
REPLY_TOKENS = 1200
IMPORTS = ["csv", "typing", "string", "numpy.*", "pandas.*", "scipy.*", "sklearn.*"]


def solve(url: str, key: str, model: str, task: str, module: str) -> dict[str, object]:
    client = OpenAIModel(model, api_base=url, api_key=key, max_tokens=REPLY_TOKENS, client_kwargs={"timeout": None})
    agent = CodeAgent([], client, additional_authorized_imports=IMPORTS, max_steps=STEPS, verbosity_level=-1)
    for file in Path().glob("[!.]*"):
        task += f"\n\nThe tests:\n{file.read_text()}" if module else f"\n\nThe data is in the file {file.name}."
    if module:  # its interpreter cannot write files
        task += "\n\nDo not save a file. Give the module's source code, as a string, as your final answer."
    answer = ""
    with suppress(AgentError):
        answer = str(agent.run(task))
    used = (step.token_usage for step in agent.memory.steps[1:])
    return {"text": answer, "tokens": sum(usage.total_tokens for usage in used if usage)}


if __name__ == "__main__":
    with redirect_stdout(sys.stderr):
        outcome = solve(**json.load(sys.stdin))
    print(json.dumps(outcome))
