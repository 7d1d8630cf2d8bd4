"""Example teams, as team files. An example's documents are in the folder of its name, and its run in `runs`."""

from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.model import Design


@dataclass(frozen=True)
class Example:
    key: str
    title: str
    summary: str
    finished_run: str = ""
    """What its recorded run shows, if it has one."""

    def recording(self) -> bytes:
        return (files(__name__) / "runs" / f"{self.key}.db").read_bytes()

    def design(self) -> Design:
        return team_file.loads((files(__name__) / f"{self.key}.yaml").read_bytes())

    def documents(self) -> list[tuple[str, bytes]]:
        """The name and content of each attachment that the design expects."""
        folder = Path(__file__).with_name(self.key)
        found = sorted(path for path in folder.rglob("*.*") if path.suffix != ".pyc")
        return [(path.relative_to(folder).as_posix(), path.read_bytes()) for path in found]


EXAMPLES = (
    Example(
        "leases",
        "Five leases in a table",
        "The same questions for each PDF. Every cell opens its highlighted passage.",
        "A table with its evidence",
    ),
    Example(
        "report",
        "A report from documents",
        "Two readers take a document each; a writer joins what they found.",
        "A report by three agents",
    ),
    Example(
        "program", "A small program with tests", "An agent writes the code until it passes tests that it cannot change."
    ),
    Example("memo", "A decision memo", "Costs are computed and risks weighed, for a Word file with a chart."),
    Example(
        "contracts",
        "Contracts, every month",
        "A table of terms with proof, and a one-page memo on the firm's template.",
    ),
    Example("trivia", "The trivia story", "Experts answer five questions, and a storyteller works every answer in."),
)
