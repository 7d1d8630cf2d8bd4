"""Renews the pictures in docs/pictures.

    python docs/scripts/screenshots.py [light|dark] [FOLDER]

The runs in them are the recorded examples. The design and its findings come from a scripted model.
"""

import io
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image, ImageDraw
from playwright.sync_api import Locator, Page, expect

ROOT = Path(__file__).resolve().parents[2]
sys.path.insert(0, str(ROOT / "tests"))

from support.app import chromium, served  # noqa: E402
from support.endpoint import ScriptedEndpoint, in_turn  # noqa: E402
from support.model import ScriptedModel, finding, objecting  # noqa: E402
from support.screen import agent, at_rest, node, press, saved, strip  # noqa: E402

SIZE = {"width": 1280, "height": 800}
TASK = "Write a brief on cargo bikes for our deliveries, with a recommendation. At most 300 words."
POINTER = [(0, 0), (0, 20), (5, 15), (14, 14)]
GLIDE_FRAMES = 8
GLIDE_MS = 60


def planner() -> ScriptedModel:
    def step(id_: str, title: str, author: str, *needs: str) -> dict[str, object]:
        texts = {"instruction": f"{title}.", "expected_output": "Short notes."}
        return {"id": id_, "title": title, "agents": [author], "needs": needs, **texts}

    goals = {
        "Market Analyst": "Find what is on offer.",
        "Accountant": "Get the costs right.",
        "Writer": "Write briefly.",
    }
    model = ScriptedModel()
    model.team = {
        "agents": [{"name": name, "profile": f"A {name.lower()}.", "goal": goal} for name, goal in goals.items()],
        "requirements": [{"quote": "At most 300 words", "kind": "max_words", "value": "300"}],
    }
    model.plan = {
        "steps": [
            step("survey", "Survey the market", "Market Analyst"),
            step("cost", "Cost the offers", "Accountant", "survey"),
            step("brief", "Write the brief", "Writer", "cost"),
        ]
    }
    gap = finding("gap", "cost", "Nobody counts repairs and insurance.", "Add them to the costs.")
    model.plan_review = in_turn(objecting(gap), None)
    costs = {"id": "cost", "instruction": "Cost the offers, with repairs and insurance."}
    model.revision = {"reason": "Added the running costs.", "steps": [costs]}
    return model


class Camera:
    """Takes pictures of a page, and frames of a recording. A browser's screenshot has no pointer, so it draws one."""

    def __init__(self, page: Page, folder: Path) -> None:
        self.page, self.folder = page, folder
        self.frames: list[tuple[Image.Image, int]] = []
        self.at = (900.0, 300.0)

    def picture(self, name: str) -> None:
        at_rest(self.page)
        self.page.wait_for_timeout(1500)
        self._screen().quantize(dither=Image.Dither.NONE).save(self.folder / f"{name}.png", optimize=True)

    def frame(self, milliseconds: int) -> None:
        screen, (x, y) = self._screen(), self.at
        ImageDraw.Draw(screen).polygon([(x + dx, y + dy) for dx, dy in POINTER], "black", "white")
        self.frames.append((screen.quantize(dither=Image.Dither.NONE), milliseconds))

    def glide(self, target: Locator) -> None:
        box, (x, y) = target.bounding_box(), self.at
        dx, dy = box["x"] + box["width"] / 2 - x, box["y"] + box["height"] / 2 - y
        for number in range(1, GLIDE_FRAMES + 1):
            self.at = x + dx * number / GLIDE_FRAMES, y + dy * number / GLIDE_FRAMES
            self.page.mouse.move(*self.at)
            self.frame(GLIDE_MS)

    def click(self, target: Locator) -> None:
        self.glide(target)
        self.page.mouse.click(*self.at)

    def drag(self, source: Locator, target: Locator) -> None:
        self.glide(source)
        self.page.mouse.down()
        self.page.mouse.move(self.at[0] + 8, self.at[1] + 8)
        self.glide(target)
        self.frame(500)
        self.page.mouse.up()

    def settle(self, milliseconds: int = 900) -> None:
        saved(self.page)
        self.page.wait_for_timeout(600)
        self.frame(milliseconds)

    def save_recording(self, name: str) -> None:
        (first, *rest), durations = zip(*self.frames, strict=True)
        first.save(self.folder / f"{name}.gif", save_all=True, append_images=rest, duration=durations, loop=0)

    def _screen(self) -> Image.Image:
        return Image.open(io.BytesIO(self.page.screenshot())).convert("RGB")


def design(camera: Camera) -> None:
    page = camera.page
    page.goto("/")
    page.get_by_label("What should the team deliver?").fill(TASK)
    camera.picture("home")
    press(page, "Draft a team")
    expect(strip(page, "repairs")).to_be_visible()
    camera.settle(1500)
    camera.click(strip(page, "repairs"))
    camera.settle(2200)
    camera.picture("design")
    camera.click(page.get_by_role("dialog").get_by_role("button", name="Accept").first)
    camera.settle(400)
    camera.click(page.get_by_role("button", name="Apply").first)
    expect(strip(page, "repairs")).to_have_count(0)
    camera.settle()
    camera.click(node(page, "Survey the market").locator(".port"))
    for word in ("List ", "the ", "risks"):
        page.keyboard.type(word)
        camera.frame(250)
    page.keyboard.press("Enter")
    camera.settle()
    camera.drag(node(page, "List the risks").locator(".port"), node(page, "Write the brief"))
    camera.settle()
    camera.drag(agent(page, "Accountant"), node(page, "Write the brief").locator("[data-how=add]"))
    camera.settle(2500)
    camera.save_recording("canvas")


def runs(camera: Camera) -> None:
    page = camera.page
    page.goto("/")
    page.locator(".st-key-example-run-report button").click()
    page.get_by_role("tab", name="Steps").click()
    page.get_by_role("tab", name="Was given").click()
    camera.picture("steps")
    page.goto("/")
    page.locator(".st-key-example-run-leases button").click()
    page.get_by_role("gridcell", name="2030-02-28").click()
    expect(page.locator("mark").first).to_be_visible()
    camera.picture("table")
    page.goto("/")
    page.locator(".st-key-example-leases button").click()
    node(page, "Read each lease").click()
    page.get_by_label("Question of field 3").scroll_into_view_if_needed()
    camera.picture("fields")


def main(scheme: str = "light", folder: str | Path = ROOT / "docs" / "pictures") -> None:
    Path(folder).mkdir(exist_ok=True)
    expect.set_options(timeout=30_000)
    with TemporaryDirectory() as home, ScriptedEndpoint(planner()) as endpoint:
        variables = {"AUTOAGENTS_HOME": home, "OPENAI_BASE_URL": endpoint.url, "AUTOAGENTS_MODEL": "scripted"}
        with served(variables) as url, chromium() as browser:
            camera = Camera(browser.new_page(base_url=url, viewport=SIZE, color_scheme=scheme), Path(folder))
            design(camera)
            runs(camera)


if __name__ == "__main__":
    main(*sys.argv[1:])
