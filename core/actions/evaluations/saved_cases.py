"""Saves runs, with the user's corrected result, as evaluation cases."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass
from zipfile import ZIP_DEFLATED, ZipFile

from autoagents_studio.prompts import render

from ...batches.parent_plan import Case
from ...design.fields import field_name
from ...design.parameters import filled, values_of
from ...design.step_fields import format_field_value
from ...errors import BadInput
from ...evals.datasets import own_cases
from ...evals.scoring import expectations
from ...jobs.child_jobs import result_of
from ...store.case_store import SavedCaseStore
from ...text.strings import fold, one_line
from ..action_context import ActionContext
from ..designs.designs import valid_title
from ..runs.runs import Runs

MAX_RESULT_CHARACTERS = 20_000


@dataclass(frozen=True)
class Correction:
    """The result that a run should have delivered. Empty parts are not scored."""

    result: str
    fields: Mapping[str, str]
    words: str = ""


class SavedCases:
    def __init__(self, context: ActionContext) -> None:
        self._context = context
        self._store = context.store
        self._saved = SavedCaseStore(context.store.database, context.user)

    def uncorrected(self, run_id: str) -> Correction:
        """Returns what the run actually delivered."""
        run = Runs(self._context).find(run_id)
        if not (steps := self._store.designs.head(run.design_id).design.steps):
            return Correction("", {})
        result = result_of(self._store, run)
        values = expectations.values_of(result)
        return Correction(
            result.output, {one.name: format_field_value(values.get(one.name)) for one in steps[-1].fields}
        )

    def save(self, run_id: str, collection: str, correction: Correction) -> str:
        """Returns the collection's name in its stored spelling. Saving a run's case again replaces it."""
        design = self._store.designs.head(Runs(self._context).find(run_id).design_id).design
        fields = {name: text.strip() for name, text in correction.fields.items() if text.strip()}
        for field in design.result_step.fields if fields else ():
            if field.name in fields:
                expectations.refuse_wrong_type("This case", field.name, field.type, fields[field.name])
        if len(correction.result) > MAX_RESULT_CHARACTERS:
            raise BadInput(
                f"The result has {len(correction.result):,} characters. A case's limit is {MAX_RESULT_CHARACTERS:,}. "
                "Keep only the part that matters."
            )
        values, names = values_of(design), [item.name for item in design.attachments]
        case = Case(
            title=one_line(", ".join(values.values()) or " · ".join([one_line(filled(design).task, 60), *names])),
            task=filled(design).task,
            values=values,
            attachments=design.attachments,
            fields={field_name(name): text for name, text in fields.items()},
            expected=own_cases.expected_words(correction.words),
            rubric=render("evals/approved", result=correction.result) if correction.result.strip() else "",
        )
        if not (case.fields or case.expected or case.rubric):
            raise BadInput("The case could not be scored. Fill in the expected result, or words that it must contain.")
        name = valid_title(collection)
        name = next((other for other in self.collections() if fold(other) == fold(name)), name)
        self._saved.save(name, run_id, case)
        return name

    def collections(self) -> dict[str, int]:
        return self._saved.collections()

    def cases(self, collection: str) -> dict[str, Case]:
        """Returns the cases by the id of the run that each was made from."""
        return {run_id: Case.model_validate(case) for run_id, case in self._saved.cases(collection).items()}

    def delete(self, collection: str, run_id: str) -> None:
        with self._store.blobs.sweeping():
            self._saved.delete(collection, run_id)

    def zip(self, collection: str) -> bytes:
        """Exports the collection for the CLI: `cases.jsonl` and an `attachments` folder."""
        lines = []
        with ZipFile(buffer := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
            for number, case in enumerate(self.cases(collection).values(), 1):
                own = [item.but(name=f"{number}/{item.name}") for item in case.attachments]
                for item in own:
                    archive.writestr(f"attachments/{item.name}", self._store.blobs.get(item.original))
                lines.append(json.dumps(own_cases.as_record(case.but(attachments=own)), ensure_ascii=False))
            archive.writestr("cases.jsonl", "".join(f"{line}\n" for line in lines))
        return buffer.getvalue()
