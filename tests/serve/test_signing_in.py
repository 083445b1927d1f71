"""Invitations, and OpenID Connect against a real provider on loopback."""

import os
import re
import stat
from contextlib import closing

import pytest
from inprocess import grader_here
from oidc_provider_mock import User, run_server_in_thread
from serving import serving, tokens
from support import grader, write

from grader.errors import GradewellError
from grader.site.invite import invite, revoke
from grader.site.people import Key, People

CANVAS = (
    'Student,ID,SIS User ID,SIS Login ID,Section\nPoints Possible,,,,\n"Quill, Mara",40117,b119,mquill,A\n'
)


def invited(folder, roster, **options):
    write(folder, {"roster.csv": roster})
    said = invite(folder / "graded", folder / "roster.csv", folder / "links.csv", **options)
    return tokens(folder), said


@pytest.mark.parametrize(
    ("roster", "student", "name"),
    [
        (CANVAS, "mquill", "Quill, Mara"),
        ("student,name\ns1,王小明\n", "s1", "王小明"),
        ("ID,Name,Email\n7,Al,al@example.edu\n", "7", "Al"),
        ("Name\nAl Ash\n", "Al Ash", "Al Ash"),
        ("Username,Name\nal,=1+1\n", "al", "'=1+1"),
    ],
)
def test_any_roster_gives_links(tmp_path, roster, student, name):
    keys, _said = invited(tmp_path, roster, url="https://course.example.edu/")
    name = f'"{name}"' if "," in name else name
    assert (tmp_path / "links.csv").read_text("utf-8-sig").splitlines() == [
        "student,name,link,token",
        f"{student},{name},https://course.example.edu/signin/{keys[student]},{keys[student]}",
    ]
    assert {
        stat.S_IMODE((tmp_path / each).stat().st_mode) for each in ("links.csv", "graded/site.sqlite")
    } == {0o600}


def test_inviting_again_keeps_links_and_ids_and_replaces_only_what_was_revoked(tmp_path):
    first, _said = invited(tmp_path, "Email\nal@example.edu\nbo@example.edu\ncy@example.edu\n")
    revoke(tmp_path / "graded", ["bo@example.edu"])
    second, said = invited(
        tmp_path, "Username,Email\nal,al@example.edu\nbo,bo@example.edu\ndi,di@example.edu\n"
    )
    assert [who for who in second if second[who] != first.get(who)] == ["bo@example.edu", "di"]
    assert said.endswith("--revoke them: cy@example.edu")
    with closing(People(tmp_path / "graded")) as people:
        assert people.holder(first["bo@example.edu"], Key.LINK) is None
        assert all(people.holder(token, Key.LINK).student == who for who, token in second.items())


@pytest.mark.parametrize(
    ("roster", "options", "words"),
    [
        ("Username,Email\nal,al@example.edu\n", {"staff": True}, "another role"),
        ("Username,Email\nbo,al@example.edu\n", {}, "shares an id or an address with al"),
        ("Name,Group\nBo,1\nBo,2\n", {}, "two rows are both Bo"),
        ("Username\nbo\n", {"url": "http://course.example.edu"}, "must start with https://"),
        ("Username\nbo\n", {"url": "https://example.edu/course"}, "no path"),
    ],
)
def test_a_doubtful_invitation_changes_nothing(tmp_path, roster, options, words):
    before, _said = invited(tmp_path, "Username,Email\nal,al@example.edu\n")
    with pytest.raises(GradewellError, match=words):
        invited(tmp_path, roster, **options)
    with closing(People(tmp_path / "graded")) as people:
        assert (tokens(tmp_path), [(one.student, one.staff) for one in people.members()]) == (
            before,
            [("al", False)],
        )


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("serve nobody", "grader invite"),
        ("serve graded --trust-submissions", "unrecognized"),
        ("serve graded --oidc https://id.example.edu", "needs --oidc, --oidc-client"),
        ("invite graded --roster roster.csv --out staff.csv", "would be overwritten"),
        ("invite graded --revoke anne", "Did you mean 'ann'"),
        ("backup graded --out graded/copy", "outside graded"),
    ],
)
def test_a_wrong_call_gets_one_line(make_course, command, words):
    run = grader if command == "serve nobody" else grader_here  # that one gets as far as taking over SIGTERM
    done = run(*command.split(), cwd=make_course())
    assert (done.returncode, words in done.stderr, done.stderr.count("\n")) == (2, True, 1), done.stderr


def test_it_does_not_run_where_students_code_could_read_the_grades(make_course):
    """A folder of installed packages is open to every student's process."""
    folder = make_course()
    (folder / "graded/library.dist-info").mkdir()
    done = grader(
        "serve", "graded", "--port", "0", cwd=folder, env={"PYTHONPATH": str(folder / "graded")}, timeout=200
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "The site cannot run, because students' code could read" in done.stderr


def test_openid_connect_signs_in_only_those_on_the_roster(make_course):
    def user(sub, email, verified=True):
        return User(sub=sub, claims={"email": email, "email_verified": verified})

    users = [user("1", "Ann@Example.edu"), user("2", "bob@example.edu", False), user("3", "zed@example.edu")]
    users += [user("4", "cy@example.edu"), user("5", "ann")]
    folder, environment = (
        make_course(),
        os.environ | {"GRADEWELL_OIDC_SECRET": "secret", "NO_PROXY": "localhost"},
    )
    revoke(folder / "graded", ["cy"])
    with run_server_in_thread(user_claims=users, require_nonce=True) as provider:
        options = "--oidc", f"http://localhost:{provider.server_port}", "--oidc-client", "course"
        with serving(folder, *options, env=environment) as site:

            def callback(session, form):
                assert 'href="/oidc"' in session.get(site.url).text
                return session.post(session.get(f"{site.url}/oidc").url, form, allow_redirects=False).headers[
                    "Location"
                ]

            def sign_in(form):
                session = site.session()
                return session.get(callback(session, form)), session.get(f"{site.url}/topics/").status_code

            page, status = sign_in({"sub": "1"})
            assert ("Ann Archer" in page.text, status) == (True, 200)
            for form, words in [
                ({"sub": "2"}, "not confirmed"),
                ({"sub": "3"}, "zed@example.edu is not on"),
                ({"sub": "4"}, "cy@example.edu is not on"),
                ({"sub": "5"}, "ann is not on"),
                ({"action": "deny"}, "did not work"),
            ]:
                page, status = sign_in(form)
                assert (words in page.text, status) == (True, 401), page.text
            session = site.session()
            answer = callback(session, {"sub": "1"})
            assert site.session().get(answer).status_code == 401  # in a browser that did not ask
            assert session.get(re.sub("code=[^&]+", "code=guess", answer)).status_code == 401
