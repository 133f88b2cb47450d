"""`bpe-explain --serve`, as its clients see it."""

import json
import random
import re
import signal
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest

from bpecompress import explain
from bpecompress.explain import page, server
from tests.platforms import needs_posix
from tests.processes import command, run

HALF_A_REQUEST = b"POST / HTTP/1.0\r\nHost: localhost\r\nContent-Length: 99\r\n\r\ntext="


@pytest.fixture
def submit(serving, monkeypatch):
    """Returns the status, the trace, and what else the page was told."""
    monkeypatch.setattr(page, "render", lambda trace, _, served: json.dumps([trace, served]))

    def submit(body=None, **fields):
        response = ask(serving.url, "POST", body=body or urlencode(fields))
        return response.status, *json.loads(response.text)

    return submit


def ask(url, method="GET", path="/", **request):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request(method, path, **request)
        response = connection.getresponse()
        response.text = response.read().decode()
        return response


@needs_posix("SIGINT")
def test_the_command_prints_its_address_and_ends_quietly():
    arguments = [command("bpe-explain"), "--serve", "--port", "0", "pawpaw"]
    with subprocess.Popen(arguments, stdout=-1, stderr=-1, text=True) as process:
        try:
            url = process.stdout.readline().strip()
            port = re.fullmatch(r"http://127\.0\.0\.1:(\d+)/", url)[1]
            assert "pawpaw" in ask(url).text
            assert "try another" in run("bpe-explain", "--serve", "--port", port, status=1).stderr
        finally:
            process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "bpe-explain: serving this computer only; Ctrl-C stops it\n"


@pytest.mark.parametrize(
    "options",
    [
        "",
        "a --port 0",
        "--serve --file a",
        "--serve --json",
        "--serve --port -1",
    ],
)
def test_wrong_usage(options):
    run("bpe-explain", *options.split(), status=2)


def test_a_student_at_work_in_a_browser(serving, browser):
    def press(selector):
        with tab.expect_navigation():
            tab.click(selector)
        return tab.inner_text("body")

    tab, errors = browser.new_page(), []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.goto(serving.url)
    tab.fill("textarea", "é" * 300)
    assert "at most 512 bytes" in press("text=Show the steps")
    tab.fill("textarea", "ab\nab\nab\nab")
    press("text=Show the steps")
    assert "Your total: 11 bytes. The best greedy total: 10." in press("#choose")
    assert "You match it" in press("#before [data-index='0']")
    assert "You are 1 above it" in press("#undo")
    assert not errors


def test_greedy_and_chosen_steps(submit):
    status, traced, served = submit(text="aaabdaaabac")
    assert (status, traced["encoded"], served["pairs"], served["error"]) == (200, "XdXac", None, "")
    _, traced, served = submit(text="aaabdaaabac", pairs="[[2], [1]]")
    assert traced["rules"] == {"Z": "ab", "Y": "aZ"}
    assert (served["pairs"], served["greedy_size"]) == ([[2], [1]], 11)
    _, traced, served = submit(text="aaabdaaabac", pairs="[]")
    assert (traced["steps"], served["pairs"], served["greedy_size"]) == ([], [], 11)


def test_characters_and_line_ends(submit):
    _, traced, served = submit(text="你\r\n好", characters="1", pairs="[[1]]")
    assert (served["text"], traced["rules"]) == ("你\n好", {"Z": r"\n好"})


@pytest.mark.parametrize(
    "pairs", ["", "{}", "[0]", "[[]]", "[[0,1]]", "[[true]]", "[[0.5]]", "[" * 5000], ids=len
)
def test_malformed_pairs(submit, pairs):
    status, _, served = submit(text="abc", pairs=pairs)
    assert (status, served["text"]) == (400, "abc") and "list of positions" in served["error"]


def test_bad_input_is_explained(submit):
    assert "position -1 at step 1" in submit(text="abc", pairs="[[-1]]")[2]["error"]
    assert "position 0 at step 3" in submit(text="abc", pairs=str([[0]] * 999))[2]["error"]
    assert "UTF-8" in submit("text=%ff")[2]["error"]
    status, _, served = submit(text="é" * 300)
    assert (status, served["text"]) == (400, "é" * 300) and "512 bytes" in served["error"]
    status, _, served = submit(text="a" * 5_000_000)
    assert status == 413 and "512 bytes" in served["error"]
    _, traced, served = submit(text="a" * 300 + "bcdefg" * 30, pairs=str([[0]] * 170))
    assert len(served["pairs"]) == len(traced["steps"]) and "no step" in served["error"]


def test_positions_in_python():
    assert explain.trace("banana", positions=[2]) == explain.trace("banana", pairs="na")
    with pytest.raises(ValueError, match="not as both"):
        explain.trace("banana", positions=[2], pairs="na")


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"headers": {"Host": "localhost:1"}}, 200),
        ({"headers": {"Host": "[::1]:1"}}, 200),
        ({"headers": {"Host": "localhost.example"}}, 403),
        ({"headers": {"Host": "["}, "method": "POST"}, 403),
        ({"path": "/page.css"}, 404),
        ({"path": "/../pyproject.toml"}, 404),
        ({"method": "POST", "headers": {"Content-Length": "-1"}}, 411),
        ({"method": "PUT"}, 501),
    ],
)
def test_what_is_refused(serving, request_, status):
    response = ask(serving.url, **request_)
    assert response.status == status and ("banana" in response.text) == (status == 200)
    assert "frame-ancestors 'none'" in response.headers["Content-Security-Policy"]
    assert response.headers["X-Content-Type-Options"] == "nosniff"


def test_a_trickle_is_cut_off(serving, monkeypatch, capsys):
    monkeypatch.setattr(server, "MAX_SECONDS", 0.1)
    with socket.create_connection(serving.server_address) as client, pytest.raises(ConnectionError):
        for _ in range(500):
            client.sendall(b"G")
            time.sleep(0.02)
    assert not capsys.readouterr().err


def test_connections_are_bounded_and_given_back(serving, monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 1)
    with socket.create_connection(serving.server_address), pytest.raises(ConnectionError):
        ask(serving.url)
    for _ in range(500):
        with suppress(ConnectionError):
            ask(serving.url)
            return
        time.sleep(0.02)
    pytest.fail("the connection was never given back")


def test_a_busy_server_says_so_and_still_gives_the_first_page(serving, monkeypatch):
    monkeypatch.setattr(server, "MAX_WAIT_SECONDS", 0.01)
    with serving.turn:
        assert "Reload" in ask(serving.url, "POST", body="text=a").text
        assert ask(serving.url).status == 200


def test_a_class_of_thirty_is_served_while_others_stall(serving, monkeypatch):
    def student(seed):
        text = "".join(random.Random(seed).choices("abcdefgh ", k=200))
        return text in ask(serving.url, "POST", body=urlencode({"text": text})).text

    for limit in "MAX_SECONDS", "MAX_WAIT_SECONDS":  # The stalled clients must outlast the class.
        monkeypatch.setattr(server, limit, 600)
    with ExitStack() as stalled, ThreadPoolExecutor(30) as students:
        for sent in [b"", HALF_A_REQUEST] * 15:
            stalled.enter_context(socket.create_connection(serving.server_address)).sendall(sent)
        assert all(students.map(student, range(30)))
