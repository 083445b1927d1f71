"""A student works on a real stub in JupyterLab. Each test leaves a screenshot in its folder."""

import shutil

import nbformat
import pytest
from lab import jupyterlab
from tiny import course

from grader.authoring.release.publish import release
from grader.course.topic import Course

PICTURE = """
import numpy as np
from grader import Bars, picture

@picture(of="double")
def bars():
    return Bars(call=(np.arange(1.0, 4.0),))
"""
RIGHT = {
    "centre": "return x.mean()",
    "spread": "return ((x - centre(x)) ** 2).mean()",
    "double": "return 2 * x",
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return release(
        Course(course(tmp_path_factory.mktemp("lab"), {"pictures.py": PICTURE})).topic("tiny")
    ).folder


class Lab:
    """One page, one notebook and one kernel, which each test fills afresh."""

    def __init__(self, page, home):
        self.page, self.path = page, home / "mine.ipynb"

    def open(self, book=None, **bodies):
        book = book or self.stub()
        for name, body in (RIGHT | bodies).items():
            for cell in book.cells:
                if cell.source.startswith(f"def {name}("):
                    cell.source = f"def {name}(x):\n    {body}"
        nbformat.write(book, self.path)
        self.js("panel.context.revert()")

    def stub(self):
        return nbformat.read(self.path.with_name("tiny.ipynb"), 4)

    def do(self, command):
        self.js(f"jupyterapp.commands.execute({command!r})")

    def js(self, code):
        return self.page.evaluate(
            f"async () => {{ const panel = jupyterapp.shell.currentWidget; return {code} }}"
        )

    def select(self, start):
        """The last cell that starts so."""
        cells = "panel.content.widgets.map(cell => cell.model.sharedModel.getSource())"
        self.js(f"panel.content.activeCellIndex = {cells}.findLastIndex(text => text.startsWith({start!r}))")

    def type(self, text):
        self.js(f"panel.content.activeCell.model.sharedModel.setSource({text!r})")

    def check(self):
        self.select("# Gradewell release")
        self.do("notebook:run-cell")
        return self.shown()

    def shown(self):
        self.js("panel.content.scrollToItem(panel.content.widgets.length - 1)")
        output = self.page.locator(".jp-OutputArea-output", has_text="exercises pass")
        output.scroll_into_view_if_needed()
        return output.inner_text()

    def outputs(self):
        return self.js("panel.model.toJSON().cells.flatMap(cell => cell.outputs ?? [])")

    def errors(self):
        return [output["ename"] for output in self.outputs() if output["output_type"] == "error"]


@pytest.fixture(scope="module")
def opened(browser, home):
    shutil.copy(home / "tiny.ipynb", home / "mine.ipynb")
    with jupyterlab(home) as address:
        page = browser.new_page(viewport={"width": 1100, "height": 1500})
        page.set_default_timeout(120_000)
        page.goto(address.format("mine"))
        page.get_by_text("| Idle").wait_for()
        yield Lab(page, home)
        page.close()


@pytest.fixture
def lab(opened, tmp_path):
    yield opened
    opened.page.screenshot(path=tmp_path / "lab.png")


def test_run_all_shows_hints_prints_and_a_picture_that_outlives_trust(lab):
    lab.open(centre="print('size', len(x)); return x.sum()", double="return -2 * x")
    lab.do("notebook:run-all-cells")
    shown = lab.shown()
    for text in ("That is the total.", "size 3", "on other data", "1 of 3 exercises pass"):
        assert text in shown
    assert lab.errors() == []
    lab.do("docmanager:save")
    lab.path.write_text(lab.path.read_text().replace("Setting up", "Setting-up"))  # so its signature is void
    lab.js("panel.context.revert()")
    assert not lab.js("panel.content.widgets.at(-1).model.trusted")
    assert lab.shown() == shown
    assert lab.page.locator(".jp-OutputArea-output img").last.evaluate("image => image.naturalWidth") > 100


def test_after_a_restart_answers_have_not_been_run(lab):
    lab.open()
    lab.do("notebook:run-all-cells")
    assert "3 of 3" in lab.shown()
    assert "saved file" not in lab.shown()
    lab.js("panel.sessionContext.restartKernel()")
    lab.select("# gradewell: self-check")
    lab.do("notebook:run-cell")
    assert "centre has not been run" in lab.check()


def test_one_interrupt_names_the_line_and_leaves_the_other_results(lab, home):
    lab.open(centre="open('looping', 'w').close()\n    for _ in range(10**10): pass")
    for start in ("# gradewell: self-check", "import numpy", "def centre", "def spread", "def double"):
        lab.select(start)
        lab.do("notebook:run-cell")
    lab.select("# Gradewell release")
    lab.js("void jupyterapp.commands.execute('notebook:run-cell')")
    for _ in range(600):
        if not (home / "looping").exists():
            lab.page.wait_for_timeout(100)
    lab.do("notebook:interrupt-kernel")
    shown = lab.shown()
    for text in ("You interrupted it.", "Line 3: for _ in range(10**10)", "Passed double", "2 of 3"):
        assert text in shown
    assert lab.errors() == []


def test_a_duplicated_cell_and_a_syntax_error_are_not_passed(lab):
    lab.open()
    lab.do("notebook:run-all-cells")
    lab.select("def double")
    lab.do("notebook:duplicate-below")
    lab.select("def double")
    lab.type("def double(x):\n    return x")
    lab.do("docmanager:save")
    assert "defines double again further down" in lab.check()
    lab.select("def centre")
    lab.type("def centre(x):\n    return x.mean(")
    lab.do("notebook:run-cell")
    shown = lab.check()
    assert "The cell with centre now has a syntax error" in shown
    assert "0 of 3" in shown  # spread calls centre


def test_the_setup_cell_is_locked_and_short_and_says_when_it_is_damaged(lab):
    book = lab.stub()
    [setup] = [cell for cell in book.cells if cell.source.startswith("# gradewell: self-check")]
    setup.source = setup.source[:5000] + setup.source[5010:]
    lab.open(book)
    lab.select("# gradewell: self-check")
    lab.do("notebook:show-cell-code")
    lab.do("notebook:delete-cell")
    lab.do("notebook:run-all-cells")
    assert lab.js("panel.content.widgets.length") == len(book.cells)
    cell = lab.page.locator(".jp-Cell", has_text="_start_self_check")
    assert lab.js("panel.content.widgets.filter(cell => cell.editor?.getOption('readOnly')).length") == 1
    assert cell.bounding_box()["height"] < 400
    assert "The setup cell is damaged" in cell.locator(".jp-OutputArea-output").inner_text()
    assert lab.errors() == []
    cell.scroll_into_view_if_needed()
