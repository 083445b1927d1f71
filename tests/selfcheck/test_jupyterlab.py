"""A student opens a real stub in JupyterLab, and runs all of it."""

import os
import secrets
import shutil
import subprocess
import sys

import nbformat
import pytest
from support import ROOT


@pytest.fixture
def lab(tmp_path):
    """JupyterLab's address, on loopback and with nothing to fetch from elsewhere."""
    command = [
        *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0"),
        *("--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"),
        *("--LabApp.extension_manager=readonly", "--expose-app-in-browser"),
    ]
    homes = {f"JUPYTER_{kind}_DIR": str(tmp_path / ".jupyter") for kind in ("CONFIG", "DATA", "RUNTIME")}
    environment = os.environ | homes | {"JUPYTER_TOKEN": (token := secrets.token_hex())}
    with subprocess.Popen(
        command, cwd=tmp_path, env=environment, stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            address = next(word for line in server.stderr for word in line.split() if "/lab?token=" in word)
            yield f"{address.partition('?')[0]}/tree/mine.ipynb?token={token}"
        finally:
            server.terminate()
            server.communicate()


def test_run_all_shows_the_check_with_its_hint_and_picture(tmp_path, lab, browser):
    shutil.copy(ROOT / "assignments/logistic_regression/logistic_regression.ipynb", tmp_path / "mine.ipynb")
    book = nbformat.read(tmp_path / "mine.ipynb", 4)
    cell = next(cell for cell in book.cells if "def sigmoid(" in cell.source)
    cell.source = cell.source.replace("raise NotImplementedError", "return 1 / (1 + np.exp(z))  #")
    nbformat.write(book, tmp_path / "mine.ipynb")
    page = browser.new_page(viewport={"width": 1200, "height": 1400})
    page.set_default_timeout(120_000)
    page.goto(lab)
    page.get_by_text("| Idle").wait_for()
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
    summary = page.locator(".jp-OutputArea-output", has_text="0 of 6 exercises pass")
    summary.scroll_into_view_if_needed()
    page.screenshot(path=tmp_path / "lab.png")
    assert "Check the sign in the exponent" in summary.inner_text()
    assert summary.locator("svg").first.is_visible()
    outputs = page.evaluate(
        "jupyterapp.shell.currentWidget.model.toJSON().cells.flatMap(c => c.outputs ?? [])"
    )
    assert "error" not in {output["output_type"] for output in outputs}
