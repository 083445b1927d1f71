"""Strings in demo code are translated, and nothing that is graded changes."""

import nbformat
import polib
import pytest
from support import write

from grader.authoring.release.publish import release
from grader.course.topic import Course
from grader.errors import TopicError

SOLUTION = '''
# %%
PRICES = {"tea": 3}

def cost(cups):
    """What tea costs."""
    ### BEGIN SOLUTION
    return cups * PRICES["tea"]
    ### END SOLUTION

# %%
%matplotlib inline
shown = dict(color="white", label="white", title="σ: two " "parts")
said = f"{2.5:.2f} cups cost {PRICES['tea']}"
price = PRICES["tea"]
'''
TEST = """
import pytest

@pytest.mark.exercise("cost")
def test_cost(student):
    assert student.cost(2) == 6, "white"
"""


def released(folder, words):
    """The labels that are listed, and the demo cell, with a catalogue that holds `words`."""
    catalogue = polib.POFile()
    catalogue += (
        polib.POEntry(msgctxt=context, msgid=text, msgstr=word) for (context, text), word in words.items()
    )
    files = {"solution.py": SOLUTION, "test_shop.py": TEST, "locale/zh_TW.po": str(catalogue).encode()}
    write(folder / "solutions/shop", files)
    catalogue = polib.pofile(str(release(Course(folder).topic("shop"), translate="zh-TW").catalogue))
    cells = nbformat.read(folder / "assignments/shop/shop.zh-TW.ipynb", 4).cells
    listed = {entry.msgid for entry in catalogue if entry.msgctxt and not entry.obsolete}
    return listed, next(cell.source for cell in cells if cell.source.startswith("%matplotlib inline\n"))


def test_labels_are_translated_but_not_settings_magics_or_graded_strings(tmp_path):
    words = {
        "white": '"白"\\',
        "σ: two parts": "兩\n段",
        "{0} cups cost {1}": "{1} {元}，{0} 杯",
        "inline": "x",
    }
    listed, code = released(tmp_path, {("code", text): word for text, word in words.items()})
    assert "tea" not in listed and listed >= words.keys() - {"inline"}
    names = {"PRICES": {"tea": 3}}
    exec(code.partition("\n")[2], names)
    assert names["shown"] == {"color": "white", "label": '"白"\\', "title": "兩\n段"}
    assert names["said"] == "3 {元}，2.50 杯"


def test_the_translation_of_another_text_does_not_reach_the_code(tmp_path):
    assert 'label="white"' in released(tmp_path, {(None, "white"): "白"})[1]


def test_a_translation_that_drops_a_field_is_refused(tmp_path):
    with pytest.raises(TopicError, match="must keep its fields"):
        released(tmp_path, {("code", "{0} cups cost {1}"): "{0} 杯"})
