"""Files come back byte for byte, and what they share is stored once."""

import json

import pytest
from books import make_book, result, submission
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

from grader.gradebook.attempts import work
from grader.gradebook.book import Gradebook
from grader.gradebook.files import fetch, store

PARTS = [b'":', b"\n\n", b"\r\n\r\n", b"}", b"x" * 300, b"\xff" * 255]


def read_back(book, digest):
    """The first time may be from memory, and the second is from the database."""
    first, second = fetch(book.db, digest), fetch(book.db, digest)
    assert first == second
    return second


@given(st.lists(st.lists(st.sampled_from(PARTS) | st.binary(max_size=3)).map(b"".join), max_size=4))
def test_any_file_comes_back(tmp_path, files):
    with Gradebook(tmp_path, create=True) as book, book.db.transaction():
        digests = [store(book.db, content) for content in files]
        assert [read_back(book, digest) for digest in digests] == files


def test_a_piece_that_was_rolled_back_is_stored_again(tmp_path):
    shared = b"x" * 300 + b"\n\n"
    with Gradebook(tmp_path, create=True) as book:
        with pytest.raises(OSError), book.db.transaction():
            store(book.db, shared + b"1"), store(book.db, shared + b"2")
            raise OSError
        assert read_back(book, store(book.db, shared + b"3")) == shared + b"3"


def test_a_file_with_more_places_to_cut_than_are_used_comes_back(tmp_path):
    with Gradebook(tmp_path, create=True) as book:
        assert read_back(book, store(book.db, b"\n" * 6_000_000)) == b"\n" * 6_000_000


@pytest.mark.parametrize("saved_as", ["Jupyter", "one line", "a script"])
def test_a_class_takes_under_30_kb_a_student(tmp_path, saved_as):
    stub = json.loads((ROOT / "assignments/probability_densities/probability_densities.ipynb").read_bytes())

    def handed_in(number):
        cells = [
            cell | {"id": f"{number}-{at}", "execution_count": number}
            for at, cell in enumerate(stub["cells"])
        ]
        cells[-3]["source"] = f"answer = {number}\n" * 100
        if saved_as == "a script":
            return "\n\n".join("".join(cell["source"]) for cell in cells).encode()
        return json.dumps(stub | {"cells": cells}, indent=1 if saved_as == "Jupyter" else None).encode()

    handed = [submission(str(number), handed_in(number)) for number in range(60)]
    make_book(tmp_path, [result(each.student) for each in handed], handed)
    assert (tmp_path / "gradebook.sqlite").stat().st_size < 30_000 * len(handed)
    with Gradebook(tmp_path) as book:
        assert all(work(book, each.student) == each.read() for each in handed)
