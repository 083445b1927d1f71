"""A topic's reference answers, without running the lesson round them."""

from pathlib import Path

from grader.course.topic import Course
from grader.loading.source import Source
from grader.loading.workspace import Workspace

COURSE = Path(__file__).parents[2]


class Solution:
    """Its attributes are the solution's functions and variables. Each runs only the statements it needs."""

    def __init__(self, source):
        self._source = source

    def __getattr__(self, name):
        if name not in self._source.defined:
            raise AttributeError(f"the solution does not define {name}")
        workspace = Workspace()
        for step in self._source.program(values=[name], functions=[]).steps:
            workspace.run(step.code)
        setattr(self, name, workspace.names[name])
        return workspace.names[name]


def load(topic):
    return Solution(Source(Course(COURSE).topic(topic).document))
