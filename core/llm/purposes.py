"""The purposes of model calls. A saved reply is replayed only for the same purpose."""

from enum import StrEnum
from typing import Self


class Purpose(StrEnum):
    """The values are stored in the journal, so they must never change. The labels are only for display."""

    label: str

    TEAM = "team", "Drafts the team"
    PLAN = "plan", "Drafts the plan"
    TABLE = "table", "Drafts a table"
    TEAM_REVIEW = "team_review", "Reviews the team"
    PLAN_REVIEW = "plan_review", "Reviews the plan"
    REVISION = "revision", "Applies the findings"
    REQUEST = "request", "Follows your request"
    PARAMETERS = "parameters", "Proposes parameters"

    DRAFT = "draft", "Writes a draft"
    EDIT = "edit", "Edits a sentence"
    REVIEW = "review", "Reviews the draft"
    CRITIQUE = "critique", "Criticises its own draft"
    NEXT_ACTION = "next_action", "Chooses its next action"
    ARGUMENTS = "arguments", "Prepares a tool call"
    CODE = "code", "Writes code or a file"
    EXTRACT = "extract", "Draws the dynamic memory"
    MERGE = "merge", "Merges the outputs of items"
    FIELDS = "fields", "Gives the fields"
    VERDICT = "verdict", "Gives a verdict"
    DIGEST = "digest", "Writes a digest"
    ADAPTATION = "adaptation", "Adapts the plan"
    REVISION_SCOPE = "revision_scope", "Finds the steps that your request touches"

    ANSWER = "answer", "Answers"
    RECRUIT = "recruit", "Recruits experts"
    DISCUSS = "discuss", "Discusses"
    EVALUATE = "evaluate", "Evaluates the answer"
    JUDGE = "judge", "Scores both answers"
    GRADE = "grade", "Grades the answer"
    SUGGESTION = "suggestion", "Suggests a change"
    TRUNCATION_TEST = "truncation_test", "Tests whether the server cut the prompt"
    CONNECTION_TEST = "connection_test", "Tests the connection"

    def __new__(cls, value: str, label: str = "") -> Self:
        purpose = str.__new__(cls, value)
        purpose._value_, purpose.label = value, label
        return purpose
