"""Browser tabs on one design, without a browser: the Design page's own `Editor` over the real actions."""

import json
from functools import partial
from unittest.mock import patch

from autoagents_studio.core.design.files import team_file
from autoagents_studio.core.design.files.importing import load
from autoagents_studio.ui.components import click_keys
from autoagents_studio.ui.design.editor import Editor, Unsaved

from .model import PLAN, TEAM

DESIGN = team_file.from_dict({"task": "Write a launch note.", "agents": [*TEAM, {"name": "Spare"}], "steps": PLAN})


class Tab(Editor):
    """It shows what it last loaded. `session.studio` must be patched to give the test's studio."""

    def __init__(self, actions, id_):
        super().__init__(id_, Unsaved(""))
        self.actions = actions
        self.load()

    def load(self):
        super().load()
        self.latest_request = self.actions.control.latest_request()

    def start(self, work, *arguments):
        with patch.object(click_keys, "seen_by_browser", lambda: self.latest_request):
            super().start(work, *arguments)

    def work(self, goal, *arguments):
        """Press a button that starts a job, wait for its end, and draw the page again."""
        self.error = ""
        self.attempt(self.start, getattr(self.actions.reviews, goal), *arguments)
        if job := self.actions.reviews.latest_job(self.id):
            self.actions.headless.wait(job.id)
        self.load()

    def decide(self, finding, state, reason=""):
        return self.save(partial(self.actions.findings.decide, self.id, finding, state, reason))

    def reword(self, finding, problem):
        return self.save(partial(self.actions.findings.reword, self.id, finding, problem, finding.suggestion))

    def keep(self, over_edits=False):
        return self.save(partial(self.actions.proposals.keep, self.proposal, over_edits))

    @property
    def stored(self):
        return self.actions.designs.view(self.id).design


def importing(design, old, new):
    """The edit that imports this design's team file with one text replaced."""
    text = team_file.dumps(design).replace(json.dumps(old), json.dumps(new))
    imported = load([("team.json", text.encode())], design)
    return lambda _: imported
