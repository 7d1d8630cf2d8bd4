"""Structured warnings: a code and its facts, formatted as text only where they are displayed."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Self

from .text.strings import detect_encoding
from .values import Value


class WarningCode(StrEnum):
    """Each member is (stored value, text for the user, optional text for exports). Most severe first."""

    template: str
    reader_template: str

    # About a result. `subject` and `work` name its step, for the user and for a reader.
    UNSOURCED_FIGURES = "unsourced_figures", "Check {number} not found in the sources: {figures}."
    FAILED_CHECK = "failed_check", "{subject} failed a check. {detail}", "{work} misses a requirement. {detail}"
    BROKEN_CHECK = (
        "broken_check",
        "Another step changed {files} after the checks of '{step}', and they no longer pass. {detail}",
        "As delivered, {files} misses a requirement. {detail}",
    )
    UNPROVEN_VALUE = (
        "unproven_value",
        "{subject}: check '{field}'{value}. {detail}",
        "{work}: '{field}'{value} is unconfirmed. {detail}",
    )
    UNDECIDED_ROW = (
        "undecided_row",
        "{subject}: a row{name} was not passed on, since its {fields} has no proven value.",
        "{work}: a row{name} is left out, since its {fields} is not known.",
    )
    UNDECIDED_STEP = (
        "undecided_step",
        "The step '{step}' was skipped, since '{field}' has no value.",
        "The work on '{step}' was not done, since '{field}' is not known.",
    )
    NOT_PASSED = (
        "not_passed",
        "{subject} is unverified: its last draft was not passed. {detail}",
        "{work} is unverified: it did not pass its review. {detail}",
    )
    FLAGGED = "flagged", "{subject} is flagged. {detail}", "{work} has a fault. {detail}"
    FLAGGED_ANSWER = "flagged_answer", "{detail}"
    TESTS_FAILED = "tests_failed", "The last run of tests failed."
    LEFT_OUT = (
        "left_out",
        "The item '{step}' was left out, as you chose, so the result lacks it.",
        "'{step}' was left out, so this does not cover it.",
    )
    NO_ATTACHMENTS = (
        "no_attachments",
        "The step '{step}' goes through the attachments, and there were none.",
        "This was meant to go through documents, and was given none.",
    )
    PARTLY_READ = "partly_read", "{subject} read only part of {what}.", "{work} read only part of {what}."
    PARTLY_READ_BUT_SEARCHED = (
        "partly_read_but_searched",
        "{subject} read only part of {what}, but the team searched or computed on {it}.",
        "{work} read only part of {what}, but the team searched or computed on {it}.",
    )
    MEMORY_TRUNCATED = (
        "memory_truncated",
        "{subject} read only part of its dynamic memory ({share}).",
        "{work} read only part of the earlier work ({share}).",
    )
    NOTE_TRUNCATED = (
        "note_truncated",
        "{subject} read only part of your note ({share}).",
        "{work} read only part of a request for changes ({share}).",
    )
    TOOL_RESULT_TRUNCATED = (
        "tool_result_truncated",
        "{subject} read only the start and the end of a result of the {what}.",
        "{work} read only the start and the end of something that it looked up or computed.",
    )
    FILE_PARTLY_REVIEWED = (
        "file_partly_reviewed",
        "{subject} wrote more than the Action Observer could read: it read only part of {what}.",
        "{work} was reviewed only in part: {what}.",
    )
    FILE_NOT_REVIEWED = (
        "file_not_reviewed",
        "{subject} made {what}, which the Action Observer could not look at.",
        "{work} made {what}, which no review has seen.",
    )
    INPUT_CONDENSED = (
        "input_condensed",
        "{subject} got the outputs of '{input}' condensed, since they did not fit, so details may be lost.",
        "{work} rests on a summary of '{input}', so details may be missing.",
    )
    UNREADABLE = "unreadable", "The attachment '{name}': {note}"
    OUT_OF_TOOL_TURNS = (
        "out_of_tool_turns",
        "{subject} used all of its tool turns, so its work may be unfinished. Raise 'tool_turns' for more.",
        "{work} was stopped at a limit, and may be unfinished.",
    )
    UNUSED_VALUE = (
        "unused_value",
        "No agent is told the value of '{name}', because no text has {placeholder}.",
        "The value given for '{name}' was not used.",
    )
    PLAN_UNCHANGED = (
        "plan_unchanged",
        "{subject} called for a change of plan, which failed. The plan went on as it was.",
        "{work} called for another approach, which was not taken.",
    )
    EARLIER_EDIT = (
        "earlier_edit",
        "The step '{step}' uses an edit from an earlier run, where {edits}.",
        "The work on '{step}' follows an edit made to an earlier version.",
    )
    STALE_MEMORY = (
        "stale_memory",
        "The step '{step}' was told the memory that you wrote, and not its inputs as they are now.",
        "The work on '{step}' may lack later changes to the work before.",
    )

    # About imported files.
    ENCODING_ASSUMED = (
        "encoding_assumed",
        "Its encoding is uncertain, and {encoding} was assumed. If letters look wrong, save the file as UTF-8.",
    )
    YAML_COMMENT = (
        "yaml_comment",
        "Line {line} of the team file: YAML takes '{text}' for {kind}, and leaves it out. "
        "If it is part of the text, put the whole text in quotes.",
    )
    FIXED_BUDGETS = (
        "fixed_budgets",
        "The file sets memory_tokens to {memory_tokens} and output_tokens to {output_tokens}, which were once the "
        "defaults. Both are applied as set. Remove them to use the model's own budgets.",
    )
    TITLE_ROWS = "title_rows", "Taken for a title, and left out: {rows} above the header."
    REPEATED_HEADER = "repeated_header", "Taken for the header again, and left out: row {numbers}."
    OTHER_SHEET = "other_sheet", "The sheet '{sheet}' is left out. To run its rows too, put all rows on one sheet."
    HIDDEN_SHEET = "hidden_sheet", "The sheet '{sheet}' is hidden, and is left out."
    HIDDEN_ROWS = (
        "hidden_rows",
        "Left out, since they are hidden or filtered out in the sheet '{sheet}': {rows} ({numbers}). "
        "Show them to include them.",
    )
    UNUSED_COLUMN = (
        "unused_column",
        "The column '{column}' gives no row a file: it names none of the supplied attachments.",
    )

    # About work that has yet to start, or about an evaluation.
    ATTACHMENTS_TOO_LONG = (
        "attachments_too_long",
        "The attachments will not fit: {steps} can be shown {share} of them. What stays unread leaves the result "
        "unverified. Let such a step run for each part, or give it fewer attachments, or give its agent "
        "search_attachments or run_python.",
    )
    ATTACHMENTS_SEARCHED = (
        "attachments_searched",
        "The attachments will not fit: {steps} can be shown {share} of them. The agents can search or compute on the "
        "rest.",
    )
    MORE_TOO_LONG = "more_too_long", "The same applies to {number:,} more sets of steps."
    OUTPUT_TOO_LONG = (
        "output_too_long",
        "If {asker} asks for a text of {wanted:,} words: this model cannot write that in one step, but about {most:,} "
        "at most. Let several steps each save a part as a file, or choose a model that writes longer replies.",
    )
    RAN_WITHOUT_ATTACHMENTS = (
        "ran_without_attachments",
        "The team takes attachments, and ran without them: {names}.",
    )
    CARRIED_OVER = (
        "carried_over",
        "These attachments were not supplied this time, so their earlier copies were used: {names}.",
    )
    CASES_LACK_ATTACHMENTS = (
        "cases_lack_attachments",
        "The team '{team}' was made with attachments. It does your cases without {names}. Attach what it needs.",
    )
    TOOLS_WILL_BE_REFUSED = "tools_will_be_refused", "Calls of {tools} will be refused. {reason}"
    TOOLS_REFUSED = "tools_refused", "In {runs}, calls of {tools} were refused. {reason}"
    MODEL_CHANGED = "model_changed", "The model was changed partway, so these scores come from several models."
    JUDGE_FAILED = "judge_failed", "The scores of all methods leave out {tasks}, on which the judge failed. {detail}"
    DOCUMENTS_FIT = (
        "documents_fit",
        "A task's documents, about {tokens:,} tokens, fit the model's context of {context:,}. "
        "They should exceed it: raise the size, or lower the context in Settings.",
    )
    NO_SANDBOX = (
        "no_sandbox",
        "Programs are tested only in a sandbox, and without one those tasks do not count. {detail}",
    )
    OTHER = "other", "{text}"

    def __new__(cls, value: str, template: str = "", reader_template: str = "") -> Self:
        code = str.__new__(cls, value)
        code._value_, code.template, code.reader_template = value, template, reader_template or template
        return code

    def of(self, **facts: str | int) -> "StudioWarning":
        return StudioWarning(code=self, facts=facts)


class StudioWarning(Value):
    code: WarningCode
    facts: dict[str, str | int] = {}  # noqa: RUF012
    file: str = ""
    """The file that the warning is about, if the context does not say."""

    @property
    def text(self) -> str:
        return self._format(self.code.template)

    @property
    def reader_text(self) -> str:
        """The text for exports, whose readers do not know this app."""
        return self._format(self.code.reader_template)

    def __str__(self) -> str:
        return self.text

    def __hash__(self) -> int:
        return hash(self.text)

    def _format(self, template: str) -> str:
        return f"{self.file}{': ' * bool(self.file)}{template.format_map(self.facts)}".strip()


def texts(warnings: Iterable[StudioWarning]) -> list[str]:
    return [warning.text for warning in warnings]


def for_readers(warnings: Iterable[StudioWarning]) -> list[str]:
    """The warnings' texts for an export, most severe first."""
    return [one.reader_text for one in sorted(warnings, key=lambda one: list(WarningCode).index(one.code))]


def encoding_warnings(name: str, data: bytes) -> list[StudioWarning]:
    encoding, is_sure = detect_encoding(data)
    return [] if is_sure else [WarningCode.ENCODING_ASSUMED.of(encoding=encoding).but(file=name)]
