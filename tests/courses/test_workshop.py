"""A network in modules, a PyTorch block and a sheet of variables are released, verified and graded."""

import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest
from support import grader, notebook

from grader.authoring.release.publish import release
from grader.course.topic import Course
from grader.intake.submission import Work
from grader.judge.judge import Judge

TORCH = pytest.param("torch_net", marks=pytest.mark.skipif(not find_spec("torch"), reason="needs PyTorch"))
# Each answer replaces some text of the solution, and is followed by the exercises that it must fail.
EDITS = {
    "two_layer": [
        ("dout.sum(axis=0)", "np.ones(len(dout)) @ dout", set()),
        ("dout.sum(axis=0)", "dout.mean(axis=0)", {"affine_backward"}),
        ("np.where(cache > 0, dout, 0)", "dout", {"relu_backward"}),
        ("relu_backward(dactive, middle)", "dactive", {"TwoLayerNet"}),
        (
            "return np.sum((scores - y) ** 2) / 2, grads",
            "return 0, {n: 0 * p[n] for n in p}",
            {"TwoLayerNet"},
        ),
    ],
    "torch_net": [
        ("x * torch.sigmoid(x)", "x / (1 + torch.exp(-x))", set()),
        ("x * torch.sigmoid(x)", "torch.sigmoid(x)", {"swish"}),
        ("x + swish(self.linear(x))", "swish(self.linear(x))", {"Residual"}),
        ("optimizer.zero_grad()", "pass", {"train_step"}),
    ],
    "penalties": [
        (
            'np.random.default_rng().choice(kicks["speed"], len(kicks))',
            "kicks.speed.sample(frac=1, replace=True)",
            set(),
        ),
        ("np.percentile(means, 2.5)", "sorted(means)[24]", set()),
        ('kicks["scored"].mean()', '100 * kicks["scored"].mean()', {"scored_share"}),
        ('choice = "c"', 'choice = "a"', {"choice"}),
        ("len(kicks))", "10)", {"means"}),
        ("means, 2.5", "means, 5", {"left"}),
    ],
}


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    return shutil.copytree(
        Path(__file__).parent / "workshop", tmp_path_factory.mktemp("courses") / "workshop"
    )


@pytest.mark.parametrize(
    ("names", "options"),
    [
        (["two_layer", "penalties"], []),
        pytest.param(
            ["torch_net"], ["--mutant-seconds", 1], marks=TORCH.marks
        ),  # each imports PyTorch afresh
    ],
)
def test_the_topics_are_released_and_verified(workshop, names, options):
    for name in names:
        release(Course(workshop).topic(name))
    done = grader("verify", *names, "--seeds", 1, *options, cwd=workshop)
    assert (done.returncode, done.stdout.count(": verified\n")) == (0, len(names)), done.stdout


@pytest.mark.parametrize("name", ["two_layer", TORCH, "penalties"])
def test_an_answer_fails_only_the_exercise_that_it_gets_wrong(workshop, name):
    topic = Course(workshop).topic(name)
    cells = [cell.source for cell in topic.document.cells if cell.kind == "code"]
    modules = {path: (topic.folder / path).read_text() for path in topic.modules}
    with Judge(topic, 5) as judge:
        for old, new, wrong in EDITS[name]:
            assert old in "".join([*cells, *modules.values()])
            content = notebook(*(cell.replace(old, new) for cell in cells))
            extras = {path: text.replace(old, new).encode() for path, text in modules.items()}
            result = judge.grade(Work("ann", "hw.ipynb", content, extras))
            failed = {each.name: each.verdict for each in result.exercises if each.verdict != "passed"}
            assert failed == dict.fromkeys(wrong, "wrong"), new


def test_the_layers_are_handed_out_without_their_solutions(workshop):
    folder = release(Course(workshop).topic("two_layer")).folder
    handed_out = {path.name: path.read_text() for path in folder.glob("*.py")}
    assert set(handed_out) == {"layers.py", "gradient_check.py"}
    assert "np.maximum(x, 0)" in handed_out["layers.py"] and "x @ w" not in handed_out["layers.py"]
