"""One process of one peer, in the peers' interpreter: `drive.py nbgrader|Otter`, in a folder of its own.

Reads an assignment's name on each line, grades its submissions, and answers with a line of JSON.
"""

import json
import logging
import os
import sys
import time
from pathlib import Path


class Nbgrader:
    def __init__(self):
        from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback
        from nbgrader.coursedir import CourseDirectory
        from traitlets.config import Config

        config = Config()
        config.Execute.shutdown_kernel = "immediate"
        config.Execute.record_timing = False
        config.Execute.timeout = 120
        log = logging.getLogger()
        self.course = CourseDirectory(root=os.getcwd())
        self.release = GenerateAssignment(coursedir=self.course, log=log)
        self.steps = [
            step(coursedir=self.course, config=config, log=log) for step in (Autograde, GenerateFeedback)
        ]

    def prepare(self, assignment):
        self.course.assignment_id, self.course.student_id = assignment, "*"
        self.release.start()
        self.course.student_id = "*"

    def grade(self, assignment):
        for step in self.steps:
            if step.trait_has_value("exporter"):  # keep its compiled templates, as one long run would
                step.init_notebooks()
                step.convert_notebooks()
            else:
                step.start()

    def scores(self, assignment):
        from nbgrader.api import Gradebook

        with Gradebook(self.course.db_url) as book:
            return {
                work.student_id: {grade.name: grade.auto_score for grade in work.notebooks[0].grades}
                for work in book.assignment_submissions(assignment)
            }


class Otter:
    def prepare(self, assignment):
        self.results = {}

    def grade(self, assignment):
        from otter.api import grade_submission

        for path in sorted(Path.cwd().glob(f"unchecked/*/{assignment}/work.ipynb")):
            tests = os.path.abspath(f"{assignment}.zip")
            self.results[path.parts[-3]] = grade_submission(str(path), tests, quiet=True)

    def scores(self, assignment):
        return {
            student: {name: result.get_score(name) for name in result.results}
            for student, result in self.results.items()
        }


def main():
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    logging.basicConfig(level=logging.ERROR)
    peer = {"nbgrader": Nbgrader, "Otter": Otter}[sys.argv[1]]()
    for assignment in map(str.strip, sys.stdin):
        peer.prepare(assignment)
        started = time.perf_counter()
        peer.grade(assignment)
        seconds = time.perf_counter() - started
        print(json.dumps([seconds, peer.scores(assignment)]), file=answers, flush=True)


if __name__ == "__main__":
    main()
