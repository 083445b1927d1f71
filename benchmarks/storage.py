"""What it costs to store a class: python -m benchmarks.storage NOTEBOOK [STUDENTS]

Each student hands in NOTEBOOK with cell ids of their own and a line added to every function.
"""

import json
import sys
import tempfile
import time
from pathlib import Path

from grader.gradebook.attempts import receive, work
from grader.gradebook.book import Gradebook
from grader.intake.submission import Submission, Work


def handed_in(stub: dict, number: int) -> Submission:
    cells = [cell | {"id": f"{number}-{at}"} for at, cell in enumerate(stub["cells"])]
    for cell in cells:
        if "".join(cell["source"]).startswith("def "):
            cell["source"] = [*cell["source"], f"\n    return {number}"]
    files = Work(str(number), "hw.ipynb", json.dumps(stub | {"cells": cells}, indent=1).encode())
    return Submission(files.student, read=lambda: files)


def main(notebook: Path, students: int) -> None:
    stub, storing, waited, reading = json.loads(notebook.read_bytes()), 0.0, 0.0, 0.0
    with tempfile.TemporaryDirectory() as folder, Gradebook(folder, create=True) as book:
        for start in range(0, students, 256):
            batch = [handed_in(stub, number) for number in range(start, min(start + 256, students))]
            began, clock = time.process_time(), time.perf_counter()
            with book.db.transaction():
                for each in batch:
                    receive(book, each)
            stored, waited = time.process_time(), waited + time.perf_counter() - clock
            book.db.new_files.clear()
            assert all(work(book, each.student) == each.read() for each in batch)
            storing, reading = storing + stored - began, reading + time.process_time() - stored
        print(
            f"{notebook.name}, {len(batch[0].read().content) / 1e3:.0f} kB. For each of {students} students: "
            f"{book.db.path.stat().st_size / students / 1e3:.1f} kB, "
            f"{storing / students * 1e3:.2f} ms of CPU to store "
            f"({waited / students * 1e3:.2f} by the clock), "
            f"{reading / students * 1e3:.2f} ms to read"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if sys.argv[2:] else 1000)
