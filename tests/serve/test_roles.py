"""Every route, against every role."""

import re
import shutil

import pytest
from classroom import answers
from serving import eventually, serving
from support import grader

from grader.course.topic import Course
from grader.gradebook.book import Gradebook
from grader.review.anonymity import alias
from grader.site.app import create_site
from grader.site.course import Site
from grader.site.served import Options

ANYONE = {
    "GET /": 200,
    "GET /review.css": 200,
    "GET /signin/<token>": 401,  # with the revoked link
    "POST /signin/<token>": 401,
}
# What Ann gets, who has handed in, and what Bob gets, who has not.
STUDENTS = {
    "GET /topics/": (200, 200),
    "POST /topics/link": (200, 200),
    "GET /topics/<topic>/": (200, 200),
    "POST /topics/<topic>/": (403, 403),  # the marks are published
    "GET /topics/<topic>/download": (200, 200),
    "GET /topics/<topic>/attempts/<int:number>": (200, 404),
    "GET /topics/<topic>/attempts/<int:number>/files/<int:index>": (200, 404),
    "GET /topics/<topic>/marks": (200, 404),
    "POST /topics/<topic>/marks": (400, 404),
    "POST /api/topics/<topic>/submissions": (403, 403),
    "GET /api/topics/<topic>/submissions/<int:number>": (200, 404),
}
MARKING = "/staff/<topic>/marking"
# The forms are sent empty, so that most are refused for what they lack.
STAFF = {
    "GET /staff/": 200,
    "GET /staff/<topic>/": 200,
    "GET /staff/<topic>/class/": 200,
    "GET /staff/<topic>/class/reports/<name>": 200,
    "POST /staff/<topic>/extensions": 409,
    "POST /staff/<topic>/regrades/<alias>": 400,
    f"GET {MARKING}/": 200,
    f"GET {MARKING}/students/<alias>": 200,
    f"POST {MARKING}/students/<alias>": 422,
    f"GET {MARKING}/students/<alias>/notebook": 200,
    f"GET {MARKING}/students/<alias>/report": 200,
    f"GET {MARKING}/students/<alias>/code": 200,
    f"POST {MARKING}/students/<alias>/code": 422,
    f"GET {MARKING}/questions/<question>/": 200,
    f"GET {MARKING}/questions/<question>/<alias>": 200,
    f"POST {MARKING}/questions/<question>/<alias>": 422,
    f"GET {MARKING}/obstacles/<key>": 200,
    f"POST {MARKING}/obstacles/<key>": 422,
    f"GET {MARKING}/similar/": 200,
    f"GET {MARKING}/similar/<first>/<second>": 404,
    "POST /marker": 200,
    "POST /staff/<topic>/publish": 200,
}
SIGN_OUT = "POST /signout"
ROLES = ["stranger", "revoked", "ann", "bob", "mo"]
PRIVATE = "ANNS-OWN-WORDS"


@pytest.fixture(scope="module")
def site(make_course):
    folder = make_course()
    for name in ("unreleased", "later"):
        shutil.copytree(folder / "solutions/averages", folder / "solutions" / name)
    (folder / "solutions/later/topic.toml").write_text('title = "NEXT-WEEK"\nopens = 2999-01-01T00:00:00Z')
    (folder / "assignments/later").mkdir()
    shutil.copy(folder / "assignments/averages/averages.ipynb", folder / "assignments/later/later.ipynb")
    with serving(folder) as server:
        server.sessions = {who: server.session(who) for who in ROLES[2:]}
        server.sessions |= {"stranger": server.session(), "revoked": server.session("cy")}
        server.hand_in("ann", answers(mean="sum(xs)", why=PRIVATE))
        server.hand_in("di", answers(mean="__import__('not_installed_here')"))
        server.graded_standing("ann")
        with Gradebook(server.graded / "averages", readonly=True) as book:
            server.assignment = book.assignment
            cause = eventually(lambda: book.standing("di").obstacles)["mean"]
        ann = alias(server.assignment.secret, "ann")
        server.values = {
            "topic": "averages",
            "number": "1",
            "index": "0",
            "question": "why",
            "name": "ann.html",
        }
        server.values |= dict.fromkeys(["alias", "first", "second"], ann)
        server.values |= {"token": server.tokens["cy"], "key": alias(server.assignment.secret, cause)}
        assert grader("invite", "graded", "--revoke", "cy", cwd=folder).returncode == 0
        yield server


@pytest.fixture(autouse=True)
def published(site):
    assert site.sessions["mo"].post(f"{site.url}/staff/averages/publish", {"publish": ""}).ok


def ask(site, role, route, headers=None, **values):
    method, rule = route.split()
    path = re.sub(r"<(?:int:)?(\w+)>", lambda found: (site.values | values)[found[1]], rule)
    return site.sessions[role].request(method, site.url + path, headers=headers)


def test_the_tables_have_every_route(site):
    app = create_site(Site(Course(site.folder), Options(site.graded, "en", 1)))
    rules = ((rule, rule.methods - {"HEAD", "OPTIONS"}) for rule in app.url_map.iter_rules())
    routes = {f"{method} {rule}" for rule, methods in rules for method in methods}
    assert {re.sub("<any.*>", "review.css", each) for each in routes} == {
        *ANYONE,
        *STUDENTS,
        *STAFF,
        SIGN_OUT,
    }


@pytest.mark.parametrize("role", ROLES)
def test_each_role_gets_only_its_own(site, role):
    refused = 401 if role in ("stranger", "revoked") else 403
    expected = {
        **ANYONE,
        **{
            route: dict(zip(["ann", "bob"], got, strict=True)).get(role, refused)
            for route, got in STUDENTS.items()
        },
        **{route: status if role == "mo" else refused for route, status in STAFF.items()},
    }
    responses = {route: ask(site, role, route) for route in expected}
    assert {route: response.status_code for route, response in responses.items()} == expected
    seen = "".join(response.text for response in responses.values())
    assert (PRIVATE in seen) == ("Archer" in seen) == (role in ("ann", "mo"))
    if role != "mo":
        secrets = [
            str(site.assignment.seed),
            site.assignment.secret,
            "/ len(xs)",
            "NEXT-WEEK",
            str(site.folder),
        ]
        assert [secret for secret in secrets if secret in seen] == []


@pytest.mark.parametrize("topic", ["later", "unreleased", "nonesuch", "..%2Fsolutions"])
def test_a_topic_that_is_not_open_does_not_exist(site, topic):
    responses = [ask(site, "ann", route, topic=topic) for route in STUDENTS if "<topic>" in route]
    assert {response.status_code for response in responses} == {404}
    assert not any("NEXT-WEEK" in response.text for response in responses)


@pytest.mark.parametrize("origin", ["http://127.0.0.1:1", "null", None])
def test_no_form_is_taken_from_another_site(site, origin):
    forms = [route for route in (*ANYONE, *STUDENTS, *STAFF, SIGN_OUT) if re.match("POST (?!/api)", route)]
    for role in ("ann", "mo"):
        responses = [ask(site, role, route, {"Origin": origin}) for route in forms]
        assert all(each.status_code == 403 and "own page" in each.text for each in responses)


def test_a_cookie_does_not_open_the_api_nor_a_notebooks_link_the_pages(site):
    route = "GET /api/topics/<topic>/submissions/<int:number>"
    assert ask(site, "ann", route, {"Authorization": None}).status_code == 401
    old, new = (re.search(r"/signin/(\w+)", ask(site, "ann", "POST /topics/link").text)[1] for _ in range(2))
    assert [
        ask(site, "stranger", route, {"Authorization": f"Bearer {each}"}).status_code for each in (old, new)
    ] == [401, 200]
    assert ask(site, "stranger", "GET /signin/<token>", token=new).status_code == 401


@pytest.mark.parametrize("who", ["ann", "mo"])
def test_signing_out_ends_the_session_on_the_server(site, who):
    session = site.session(who)
    cookies = session.cookies.get_dict()
    assert "Sign in" in session.post(f"{site.url}/signout").text
    assert site.session().get(f"{site.url}/topics/", cookies=cookies).status_code == 401


def test_a_classmates_link_does_not_take_over_a_session_unasked(site):
    session = site.session("ed")
    assert "would be theirs" in session.get(site.link("bob")).text
    assert "Ed Eddy" in session.get(site.url).text
    assert "Bob Baker" in session.post(site.link("bob")).text


@pytest.mark.parametrize("headers", [{"X-Forwarded-For": "192.0.2.7"}, {"Host": "course.example.edu"}])
def test_plain_http_from_beyond_this_machine_signs_nobody_in(site, headers):
    """The test itself plays the proxy, on loopback."""
    plain = site.session().get(site.link("ann"), headers=headers, allow_redirects=False)
    assert (plain.status_code, "Set-Cookie" in plain.headers) == (403, False)
    assert "HTTPS" in site.post("ann", answers(), **headers).json()["error"]
    secure = site.session().get(
        site.link("ann"), headers=headers | {"X-Forwarded-Proto": "https"}, allow_redirects=False
    )
    assert secure.status_code == 303
    assert re.match("__Host-.*; Secure; HttpOnly", secure.headers["Set-Cookie"])


def test_no_key_is_kept(site):
    kept = b"".join(path.read_bytes() for path in site.graded.rglob("*") if path.is_file())
    keys = [*site.tokens.values(), *site.sessions["ann"].cookies.values()]
    assert [key for key in keys if key.encode() in kept] == []
