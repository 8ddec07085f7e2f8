import json
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import edgeqa_index
from making import filler, json_lines, pdf, write_files

QUESTION = "Who discovered penicillin?"


def get(address, path, headers=(), method="GET", body=None, **parameters):
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request(method, f"{path}?{urlencode(parameters)}", body, dict(headers))
    response = connection.getresponse()
    response.body = response.read()
    connection.close()
    return response


def test_the_api_returns_what_the_command_prints_and_logs_no_question(serve, cli, demo_index):
    address, process = serve(demo_index)
    assert address.startswith("http://127.0.0.1:")
    for route in ("ask", "search"):
        assert json.loads(get(address, f"/api/{route}", q=QUESTION).body) == json.loads(
            cli(route, demo_index, QUESTION, "--json").output
        )
    for wrong in (
        {},
        {"q": "x", "top": "many"},
        {"q": "x", "top": 101},
        {"q": "x", "preset": "best"},
        {"q": "x", "in": "nowhere"},
        {"q": "word " * 200},
    ):
        response = get(address, "/api/ask", **wrong)
        assert (response.status, list(json.loads(response.body))) == (400, ["error"])
    process.terminate()
    assert process.communicate()[0] == ""


def test_other_sites_and_oversized_requests_are_refused(serve, demo_index):
    address, _ = serve(demo_index)

    def status(**headers):
        return get(
            address, "/api/ask", {name.replace("_", "-"): value for name, value in headers.items()}, q="x"
        ).status

    assert status(host="localhost:1") == status(origin=address.rstrip("/")) == 200
    assert status(host="evil.example") == status(host="localhost.evil.example") == 403
    assert status(origin="http://evil.example") == status(origin="null") == status(origin="http://127.0.0.1:1") == 403
    assert status(sec_fetch_site="cross-site") == 403
    assert get(address, "/api/ask", q="x" * 9000).status == 414
    assert get(address, "/api/ask", method="POST", body="x").status == 413
    assert get(address, "/../api.py").status == 404


def test_a_token_is_needed_once_there_is_one(serve, demo_index):
    address, _ = serve(demo_index, "--token", "secret")
    assert address.endswith("/?token=secret")
    assert get(address, "/").status == get(address, "/api/info", {"authorization": "Bearer wrong"}).status == 401
    assert get(address, "/api/info", {"authorization": "Bearer secret"}).status == 200
    cookie = get(address, "/", token="secret").getheader("set-cookie").split(";")[0]
    assert get(address, "/api/info", {"cookie": cookie}).status == 200


def test_only_indexed_originals_are_served_and_never_as_a_page(serve, folder, index):
    files = {
        "a.html": "<p>Text.<script>alert(1)</script>",
        "b.pdf": pdf(["Text."]),
        "c.txt": "Text.",
        "d.txt": "Text.",
        ".secret": "x",
        "e.png": "x",
    }
    edgeqa_index.build([write_files(folder, files | {"f.jsonl": json_lines({"text": "Text.", "salary": 1})})], index)
    edgeqa_index.remove(index, "notes/c.txt")
    (folder / "d.txt").unlink()
    (folder / "d.txt").symlink_to(folder / ".secret")
    address, _ = serve(index)
    page = get(address, "/api/original", id="notes/a.html")
    assert page.getheader("content-type") == "application/octet-stream"
    assert page.getheader("content-disposition").startswith("attachment")
    assert get(address, "/api/original", id="notes/b.pdf").body == files["b.pdf"]
    for name in ("c.txt", "d.txt", ".secret", "e.png", "f.jsonl", "../test.eqa"):
        assert get(address, "/api/original", id=f"notes/{name}").status == 404


def test_a_long_document_is_fetched_by_range(serve, index):
    (document,) = filler(1, sentences=3000)
    edgeqa_index.build([document], index)
    address, _ = serve(index)
    part = json.loads(get(address, "/api/document", id=document.id, start=30_000, length=100).body)
    text = part["sections"][0]["text"]
    assert part["start"] <= 30_000 < 30_100 <= part["start"] + len(text) < 45_000
    assert document.text[part["start"] :].startswith(text)
    assert part["more"]
    assert get(address, "/api/document", id="other").status == 404


def test_overload_is_refused_and_the_rest_are_answered(serve, demo_index):
    address, _ = serve(demo_index, "--threads", "1")
    with ThreadPoolExecutor(120) as pool:
        question = "first Nobel lake canal stone table dance probe " * 6
        statuses = set(pool.map(lambda _: get(address, "/api/ask", q=question).status, range(120)))
    assert statuses == {200, 503}


def test_clients_get_the_same_answers_through_updates_and_see_them_after(serve, folder, index):
    edgeqa_index.build([write_files(folder, {"a.txt": "The mill opened in 1871."})], index)
    address, _ = serve(index)

    def answer(question):
        return [found["text"] for found in json.loads(get(address, "/api/ask", q=question).body)["answers"]]

    with ThreadPoolExecutor(8) as pool:
        asked = pool.map(answer, ["When did the mill open?"] * 300)
        edgeqa_index.build([write_files(folder, {"b.txt": "The kettle is descaled with citric acid."})], index)
        edgeqa_index.compact(index)
        assert list(asked) == [["1871"]] * 300
    assert answer("What is the kettle descaled with?") == ["citric acid"]
