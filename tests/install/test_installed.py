"""Built and installed outside the checkout, with its base dependencies only, Gradewell works."""

import json
import os
import shutil
import socket
import subprocess
import tarfile
import zipfile
from pathlib import Path

import pytest
from support import ROOT
from uv import find_uv_bin

# A new user has none of these: three could lead back to the checkout, and the last makes every start slow.
OWN = ("PYTHONPATH", "VIRTUAL_ENV", "JUPYTER_PATH", "PYTHONDONTWRITEBYTECODE")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in OWN}
ENVIRONMENT["UV_PYTHON_DOWNLOADS"] = "never"


def run(*command, cwd, status=0):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=ENVIRONMENT, capture_output=True, encoding="utf-8", timeout=900
    )
    assert status in (done.returncode, None), done.stdout + done.stderr
    return done


def interpreter(version):
    """Wherever uv finds one, or else among pyenv's."""
    found = run(find_uv_bin(), "python", "find", "--system", "--no-project", version, cwd=ROOT, status=None)
    if found.returncode == 0:
        return found.stdout.strip()
    if shutil.which("pyenv"):
        versions = Path(run("pyenv", "root", cwd=ROOT).stdout.strip(), "versions")
        for path in versions.glob(f"{version}.*/bin/python"):
            return path
    pytest.skip(f"Python {version} is not installed")


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The wheel is built from the checkout itself: built from the sdist, it could not show a leak."""
    folder = tmp_path_factory.mktemp("dist")
    run(find_uv_bin(), "build", "--sdist", "--wheel", "--out-dir", folder, cwd=ROOT)
    return {"wheel": next(folder.glob("*.whl")), "sdist": next(folder.glob("*.tar.gz"))}


@pytest.fixture(scope="module")
def contents(dist):
    """Each archive's files, by their paths in the checkout."""
    with zipfile.ZipFile(dist["wheel"]) as wheel, tarfile.open(dist["sdist"]) as sdist:
        return {
            "wheel": {
                name.replace("grader/templates/", "templates/"): wheel.read(name)
                for name in wheel.namelist()
                if ".dist-info/" not in name
            },
            "sdist": {f.name.partition("/")[2]: sdist.extractfile(f).read() for f in sdist if f.isfile()},
        }


def files_under(*folders):
    paths = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return [path for path in paths if path.is_file() and "__pycache__" not in path.parts]


@pytest.mark.parametrize("archive", ["wheel", "sdist"])
def test_an_archive_holds_nothing_of_the_course_or_the_tests(contents, archive):
    assert {name.partition("/")[0] for name in contents[archive] if "/" in name} == {"grader", "templates"}
    private = {path.read_bytes() for path in files_under("solutions", "assignments", "tests")}
    assert [name for name, content in contents[archive].items() if content and content in private] == []


@pytest.mark.parametrize("archive", ["wheel", "sdist"])
def test_an_archive_holds_every_template_translation_and_schema(contents, archive):
    needed = {path.relative_to(ROOT).as_posix() for path in files_under("grader", "templates")}
    assert {".html", ".jinja", ".po", ".sql"} <= {Path(name).suffix for name in needed}
    assert needed - contents[archive].keys() == set()


@pytest.fixture(scope="module", params=["3.11-wheel", "3.13-git"])
def installed(request, dist, tmp_path_factory):
    """The `grader` command of a new environment. The git URL gives the last commit, not the work tree."""
    version, source = request.param.split("-")
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("environment")
    python = folder / "bin" / "python"
    run(find_uv_bin(), "venv", "--python", interpreter(version), folder, cwd=folder)
    requirement = dist["wheel"] if source == "wheel" else f"git+{ROOT.as_uri()}"
    run(find_uv_bin(), "pip", "install", "--python", python, requirement, cwd=folder)
    where = run(python, "-c", "import grader; print(grader.__file__)", cwd=folder).stdout
    assert where.startswith(str(folder / "lib" / f"python{version}"))
    return folder / "bin" / "grader"


def test_a_new_user_can_try_it_start_a_course_and_grade(installed, tmp_path):
    run(installed, "demo", cwd=tmp_path)  # outside a course, it starts one as `init` does
    assert list(tmp_path.glob("demo/reports/*.html"))

    course, topic = (tmp_path / "demo/sample-course").rename(tmp_path / "course"), "standard_scores"
    assert f"{topic}: verified" in run(installed, "verify", "--seeds", 1, cwd=course).stdout

    shutil.copy(course / f"solutions/{topic}/solution.py", tmp_path / "ann.py")
    shutil.copy(course / f"assignments/{topic}/{topic}.ipynb", tmp_path / "bob.ipynb")
    run(installed, "grade", topic, "ann.py", "bob.ipynb", "--course", course, "--out", "out", cwd=tmp_path)
    ann, bob = json.loads((tmp_path / "out" / "results.json").read_bytes())["submissions"]
    assert ann["score"] > bob["score"] == 0
    assert "wrong" not in {exercise["verdict"] for exercise in ann["exercises"]}

    with socket.socket() as nobody:  # an address of our own, at which no scheduler can be
        nobody.bind(("127.0.0.1", 0))
        cluster = ("--cluster", f"tls://127.0.0.1:{nobody.getsockname()[1]}")
        for extra, command in {
            "review": ("review", "out"),
            "cluster": ("grade", topic, "ann.py", "--course", "course", "--out", "more", *cluster),
        }.items():
            [line] = run(installed, *command, cwd=tmp_path, status=2).stderr.splitlines()
            assert f'pip install ".[{extra}]"' in line
