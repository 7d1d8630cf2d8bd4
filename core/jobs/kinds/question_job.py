"""Answers a question about a run from the run's outputs, files and attachments."""

import asyncio
from datetime import date

from autoagents_studio.prompts import render

from ...design.model import Agent, Attachment, Design, Step
from ...design.settings import Settings
from ...documents.citations import cited_passages
from ...documents.opened import open_files
from ...documents.paths import FORBIDDEN_CHARACTER
from ...errors import StudioError
from ...execution.active_step import ActiveStep
from ...execution.assignment import context_for
from ...execution.controls import Controls
from ...execution.refinement import refine
from ...execution.scheduling.build import Build
from ...execution.tool_use import ToolAccess
from ...execution.verification.completion import complete_result, unsourced_figures
from ...llm.caller import Caller
from ...reserved import STAND_IN_AGENT, Stage
from ...store import Store
from ...store.job_kinds import AnswerAboutRun, QuestionSpec
from ...text.strings import fold
from ...tools.toolbox import Toolbox
from ..job_context import JobContext
from ..sql_run_store import build_with

READING_TOOLS = ("read_file", "search_attachments")


async def answer_question(context: JobContext, spec: QuestionSpec) -> None:
    store, job = context.store, context.job
    attempt_id = store.attempts.stage_attempt_id(job.id, Stage.QUESTION)
    settings, clients = store.preferences.tools(), context.connect(1)
    tools = [tool for tool in READING_TOOLS if settings.permission(tool) == "allow"]
    if not (run := store.jobs.find(job.origin_id)):
        raise StudioError("The run that this question is about was deleted.")
    build = build_with(
        store.designs.head(run.design_id).design,
        store.blobs,
        Controls(reviews=store.jobs.controls(run.id).reviews),
        store.attempts.finished(run.id),
    )
    design = await _question_design(store, build, spec.question, tools)
    assignment = Build(design, store.blobs).assignment(design.result_step.id)
    frozen = context_for(assignment, clients.connections, "", date.fromtimestamp(job.created)).but(is_result=False)
    access = ToolAccess(Toolbox(settings.but(servers=()), {}), tools, "absent", context.latest.answer)
    with Caller(clients, context.journal(attempt_id), frozen.budgets.output_tokens).attempt() as caller:
        step = ActiveStep(assignment, frozen, caller, store.blobs, access)
        result = await complete_result(step, await refine(step))
    texts = step.workspace.attachment_texts
    # The question is not a source for figures. Nor are the run's outputs, unless the run has no attachments.
    supported = [number for done in build.done.values() for number in done.result.numbers]
    supported += [
        str(frozen.today),
        str(date.fromtimestamp(run.created)),
        *(() if build.design.attachments else texts.values()),
    ]
    unsourced = await unsourced_figures(result.output, build.design, supported, step.workspace.text_of)
    result = result.but(sources=(), numbers=(), figures_to_check=unsourced)
    answer = AnswerAboutRun(result=result, passages=cited_passages(result.output, texts, texts.__getitem__))
    with store.transaction():
        store.attempts.finish(attempt_id, answer)
        store.jobs.set_outcome(job.id, answer)


async def _question_design(store: Store, build: Build, question: str, tools: list[str]) -> Design:
    """A one-step, read-only design with the run's outputs and files as attachments."""
    design = build.design
    files = await asyncio.to_thread(
        open_files, {path: store.blobs.get(blob) for path, blob in build.folder().files.items()}
    )
    outputs = [
        (_output_name(design, step), build.done[step.id].result.output)
        for step in design.steps[::-1]
        if step.id in build.done
    ]
    outputs[1:1] = [(path, file.text) for path, file in files.items() if file.text]
    outputs = [(name, text) for name, text in outputs if text]
    material = {fold(item.name): item for item in design.attachments}
    for name, text in outputs:
        while fold(name) in material:
            name = f"made/{name}"
        material[fold(name)] = Attachment(name=name, text=store.blobs.hold(text.encode()))
    instruction = render("execution/question", question=question)
    return Design(
        task=design.task,
        attachments=[*list(material.values())[len(design.attachments) :], *design.attachments],
        agents=[Agent(id=STAND_IN_AGENT, name="Assistant", tools=tools)],
        steps=[Step(id="answer", title="Answer a question", instruction=instruction, agents=[STAND_IN_AGENT])],
        settings=Settings().overridden({"effort": "quick"}),
    )


def _output_name(design: Design, step: Step) -> str:
    """A file name for a step's output, so that it can be cited."""
    label = FORBIDDEN_CHARACTER.sub(" ", step.label).translate(str.maketrans("/\\[];", "  () ")).strip(". ")
    return "result.md" if step is design.result_step else f"step {design.steps.index(step) + 1} {label}.md"
