"""The manual against the product: its tables, links, commands and settings."""

import importlib.util
import re

import pytest
import typer

from benchmarks.tables.__main__ import tables
from keras_qa.config.presets import PRESETS
from pipeline.cli import app
from tests.helpers import ROOT

PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("keras_qa/shipped/*/README.md")]
BEAM = {"--runner", "--project", "--region", "--temp_location", "--sdk_container_image"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def test_the_tables_show_the_records():
    stale = [path.name for path, content in tables().items() if path.read_text("utf-8") != content]
    assert not stale, "Run `python -m benchmarks.tables`."


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"


@each_page
def test_commands_and_their_options_exist(page):
    commands, text = typer.main.get_command(app).commands, page.read_text("utf-8").replace("\\\n", "")
    for name, rest in re.findall(r"(?:^|`|\$ )keras-qa ([a-z]+)((?: [^`#\n]*)?)", text, re.MULTILINE):
        known = {option for parameter in commands[name].params for option in parameter.opts}
        assert set(re.findall(r"--[\w-]+", rest)) <= known | BEAM, name


def test_the_modules_that_the_manual_runs_can_be_imported():
    names = {name for page in PAGES for name in re.findall(r"python -m ([\w.]+\w)", page.read_text("utf-8"))}
    assert "benchmarks.lengths" in names
    for name in sorted(names):
        is_package = hasattr(importlib.import_module(name), "__path__")
        assert not is_package or importlib.util.find_spec(f"{name}.__main__"), name


def test_every_setting_is_described():
    described = "".join((ROOT / "docs" / name).read_text("utf-8") for name in ("settings.md", "models.md"))
    words = (preset.settings.by_name() for preset in PRESETS.values() if not preset.checkpoint)
    assert {name for settings in words for name in settings if f"`{name}`" not in described} == {"family"}
