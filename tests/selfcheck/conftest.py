import json
from functools import cache

import pytest
from tiny import course

from grader.authoring.release.publish import release
from grader.course.topic import Course


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    def released(files):
        """The folder that students get, and the code cells of its notebook."""
        folder = release(Course(course(tmp_path_factory.mktemp("course"), files)).topic("tiny")).folder
        cells = json.loads((folder / "tiny.ipynb").read_bytes())["cells"]
        return folder, ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]

    return released


@pytest.fixture(scope="session")
def notebook_names():
    @cache
    def started(setup):
        names = {}
        exec(setup, names)
        return names, dict(names)

    def notebook_names(setup):
        """A notebook's globals, as they are after its setup cell. The cell is run only once."""
        names, at_first = started(setup)
        names.clear()
        names.update(at_first)
        return names

    return notebook_names
