"""`irlens serve`, on a server that each test starts."""

import contextlib
import gzip
import http.client
import json
import os
import resource
import shutil
import signal
import socket
import subprocess
import time
from urllib.parse import urlsplit

import pytest
from test_cli import documents


class Server:
    def __init__(self, process):
        self.process = process
        url = urlsplit(process.stdout.readline().strip())
        self.host, self.port, self.root = url.hostname, url.port, url.path

    def request(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection(self.host, self.port, timeout=120)
        with contextlib.closing(connection):
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read()

    def json(self, path):
        status, body = self.request(self.root + path)
        assert status == 200, body
        return json.loads(body)

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture
def serve(irlens):
    with contextlib.ExitStack() as stack:

        def start(*args):
            command = [irlens.path, "serve", "--port", "0", *args]
            process = subprocess.Popen(command, stdout=subprocess.PIPE, text=True)
            stack.enter_context(process)
            stack.callback(stop, process)
            return Server(process)

        def stop(process):
            process.terminate()
            assert process.wait() == -signal.SIGTERM

        yield start


def test_it_answers_what_a_report_holds(irlens, serve, examples):
    server = serve(examples)
    for route, document in documents(irlens("report", examples, "-o", "-").stdout).items():
        if route != "comparisons":  # a server compares any two kernels, and a report only some
            assert server.json(f"data/{route}") == document, route
    status, page = server.request(server.root)
    assert status == 200
    assert b"connect-src 'self'" in page
    _, packed = server.request(server.root + "data/index", **{"Accept-Encoding": "gzip"})
    assert json.loads(gzip.decompress(packed)) == server.json("data/index")


def test_it_needs_the_token_and_a_loopback_host(serve, examples):
    server = serve(examples)
    assert server.host == "127.0.0.1"
    assert server.root != serve(examples).root
    wrong = server.root[:-2] + ("0/" if server.root[-2] != "0" else "1/")
    for path in ("/", "/data/index", wrong + "data/index", server.root[:9]):
        assert server.request(path)[0] == 403
    for host in ("example.com", "localhost.example.com", "127.0.0.1:80@example.com", ""):
        assert server.request(server.root, Host=host)[0] == 403
    for host in ("localhost:9000", "127.0.0.1", "[::1]:22"):
        assert server.request(server.root, Host=host)[0] == 200
    assert server.request(server.root, method="POST")[0] != 200


def test_the_same_paths_get_the_same_url_again(serve, examples, kernels, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))

    def url(*args):
        server = serve(*args)
        numbering = server.json("status")["numbering"]
        server.process.terminate()
        server.process.wait()
        return (server.port, server.root), numbering

    first, old_numbering = url(examples)
    assert url(f"{examples}/", "--watch")[0] == first
    (file,) = (tmp_path / "irlens/serve").iterdir()
    assert file.stat().st_mode & 0o777 == 0o600
    assert url(kernels / "cache")[0][1] != first[1]

    server = serve(examples)
    assert server.request(f"{server.root}data/kernel/0?{old_numbering}")[0] == 409
    assert server.json(f"data/kernel/0?{server.json('status')['numbering']}")["id"] == 0
    # Whatever took its port may have learnt the token, and so may whoever can read the file.
    second, _ = url(examples)
    assert second[1] != first[1]
    file.chmod(0o644)
    assert url(examples)[0][1] != second[1]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can be another user")
def test_the_token_lets_in_no_other_user(serve, examples):
    server = serve(examples)
    os.seteuid(65534)
    try:
        theirs = socket.socket()
    finally:
        os.seteuid(0)
    with theirs:
        theirs.connect((server.host, server.port))
        theirs.sendall(f"GET {server.root} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
        assert theirs.recv(12) == b"HTTP/1.1 403"
    assert server.request(server.root)[0] == 200


def test_a_request_cannot_name_a_file_or_another_kernel(irlens, serve, examples):
    server = serve(examples, "--kernel", "rms_norm")
    shown = [kernel["id"] for kernel in server.json("data/index")["kernels"]]
    hidden = min(set(range(8)) - set(shown))
    routes = documents(irlens("report", examples, "-k", "rms_norm", "-o", "-").stdout)
    paths = [f"data/kernel/{hidden}", "data/kernel/-1", "data/", "../../etc/passwd", "README.md"]
    for stem in {route.rpartition("/")[0] for route in routes}:
        paths += [f"data/{stem}/{part}" for part in ("%2Fetc%2Fpasswd", "4294967295", "-1", "9/9")]
    for path in paths:
        assert server.request(server.root + path)[0] == 404, path


def test_slow_and_vanished_clients_block_no_one(serve, examples):
    server = serve(examples)
    request = f"GET {server.root}data/kernel/0 HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()
    with contextlib.ExitStack() as stack:
        for sent in [request[:20], request * 50] * 8:
            stack.enter_context(socket.create_connection((server.host, server.port))).sendall(sent)
        for _ in range(20):
            with socket.create_connection((server.host, server.port)) as vanishing:
                vanishing.sendall(request)
        assert server.json("data/kernel/1")["id"] == 1


def test_clients_past_the_limit_on_descriptors_wait(serve, examples, capfd):
    server = serve(examples)
    resource.prlimit(server.process.pid, resource.RLIMIT_NOFILE, (32, 32))
    with contextlib.ExitStack() as clients:
        for _ in range(40):
            clients.enter_context(socket.create_connection((server.host, server.port)))
        server.wait_for(lambda: len(os.listdir(f"/proc/{server.process.pid}/fd")) >= 32)
    assert server.json("data/index")["kernels"]
    assert "accept" not in capfd.readouterr().err


def test_one_dump_is_a_kernel_as_in_a_report(serve, kernels, tmp_path):
    ir = (kernels / "cache/histogram-gfx942/histogram.ttgir").read_text()
    (tmp_path / "dump").write_text("// -----// IR Dump After CSE (cse) //----- //\n" + ir)
    assert [k["name"] for k in serve(tmp_path).json("data/index")["kernels"]] == ["histogram"]


def test_a_large_trace_is_previewed_and_then_whole(serve, kernels, tmp_path):
    record = subprocess.check_output(
        ["zstd", "-qdc", kernels / "launches.ndjson.zst"]
    ).splitlines()[0]
    digest = json.loads(record)["payload"]["metadata"]["hash"].encode()
    record = record[:-1] + b', "padding": "' + b" " * 500_000 + b'"}\n'
    with gzip.open(tmp_path / "trace.gz", "wb", compresslevel=1) as trace:
        for number in range(50):
            trace.write(record.replace(digest, b"%064x" % number))
    server = serve(tmp_path / "trace.gz")
    server.wait_for(lambda: not server.json("status")["loading"])
    assert server.json("status")["edition"] == 2
    assert len(server.json("data/index")["kernels"]) == 50
    assert "ld.global" in server.json("data/kernel/49/stage/ptx")["text"]


def test_a_large_compressed_log_is_read_after_the_url_appears(serve, tmp_path):
    dump = b"// -----// IR Dump Before P (p) //----- //\nmodule {\n  x.op%d\n}\n\n"
    with gzip.open(tmp_path / "log.gz", "wb", compresslevel=1) as log:
        log.write(dump % 1 + (b"other output " * 80 + b"\n") * 20_000 + dump % 2)
    server = serve(tmp_path / "log.gz")
    server.wait_for(lambda: not server.json("status")["loading"])
    assert server.json("status")["edition"] == 2
    assert server.json("data/passes/diff/0/0")["same"] is False


def test_no_source_keeps_python_out_of_every_document(irlens, serve, fixtures):
    trace = fixtures / "traces/train.ndjson.gz"
    code = ("tl.load(", "triton.cdiv(", "run_add(count)")
    whole = documents(irlens("report", trace, "--whole-files", "-o", "-").stdout)
    assert all(piece in json.dumps(whole) for piece in code)
    shared = documents(irlens("report", trace, "--no-source", "-o", "-").stdout)
    server = serve(trace, "--no-source")
    served = [server.request(f"{server.root}data/{route}")[1].decode() for route in whole]
    assert not any(piece in text for piece in code for text in [json.dumps(shared), *served])


def test_a_report_never_replaces_a_file_that_it_found(irlens, kernels, tmp_path):
    entry = shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "entry")
    stage = entry / "row_softmax.ttgir"
    assert str(stage) in irlens("report", tmp_path, "-o", stage, status=2).stderr


def test_a_large_diff_is_the_same_when_kept(irlens, serve, tmp_path):
    def dump(op):
        ops = f'  x.big {{text = "{"a" * 5_000_000}"}}\n  {op}\n'
        return f"// -----// IR Dump Before P (p) //----- //\nmodule {{\n{ops}}}\n\n"

    (tmp_path / "log").write_text(dump("x.a") + dump("x.b"))
    expected = documents(irlens("report", tmp_path / "log", "-o", "-").stdout)["passes/diff/0/0"]
    assert serve(tmp_path / "log").json("data/passes/diff/0/0") == expected


def test_watch_picks_up_a_new_compile(serve, kernels, tmp_path):
    server = serve(tmp_path, "--watch")
    assert server.json("data/index")["kernels"] == []
    shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "entry")
    server.wait_for(lambda: server.json("data/index")["kernels"])
    assert server.json("data/kernel/0")["name"] == "row_softmax"


def test_watch_gives_what_a_restart_gives_but_keeps_the_numbers(serve, fixtures, kernels, tmp_path):
    def described(server):
        index = server.json("data/index")
        rows = {kernel["hash"]: {**kernel, "id": None} for kernel in index["kernels"]}
        findings = server.json("data/findings")["findings"]
        assert all(index["kernels"][f["kernel_id"]]["hash"] == f["hash"] for f in findings)
        texts = [json.dumps({**finding, "kernel_id": None}) for finding in findings]
        return rows, sorted(texts), sorted(index["warnings"])

    def hashes():
        return [kernel["hash"] for kernel in server.json("data/index")["kernels"]]

    def catches_up():
        nonlocal last
        expected = described(serve(tmp_path))
        assert expected != last
        last = expected
        server.wait_for(is_current)

    def is_current():
        with contextlib.suppress(
            AssertionError, IndexError
        ):  # an edition came between two requests
            return described(server) == last

    records = gzip.decompress((fixtures / "traces/train.ndjson.gz").read_bytes()).splitlines(True)
    trace = tmp_path / "z/trace.ndjson"
    trace.parent.mkdir()
    trace.write_bytes(b"".join(records[:2]))
    server = serve(tmp_path, "--watch")
    last = described(server)

    trace.write_bytes(b"".join(records))
    catches_up()
    numbered, searches = hashes(), server.json("data/tuning/0")

    entry = shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "a")
    catches_up()
    assert (hashes()[:-1], server.json("data/tuning/0")) == (numbered, searches)

    # Each edit leaves the file as long as it was.
    ttgir = entry / "row_softmax.ttgir"
    ttgir.write_text(ttgir.read_text().replace("tt.return", "tt.retur{"))
    catches_up()
    trace.write_bytes(b"".join(records).replace(b'"(4,)":512', b'"(4,)":256'))
    catches_up()


def test_watch_keeps_each_log_with_its_kernel(serve, fixtures, tmp_path):
    def joined():
        pipelines = server.json("data/passes/index")["pipelines"]
        return {pipeline["kernel"]: pipeline["hash"] for pipeline in pipelines}

    capture = shutil.copytree(fixtures / "capture/version-1", tmp_path / "capture")
    (first,) = capture.glob("processes/*/0001-scale")
    next(capture.rglob("*.ndjson")).unlink()
    aside = first.rename(tmp_path / "aside")
    server = serve(capture, "--watch")
    before = joined()
    aside.rename(first)
    server.wait_for(lambda: len(joined()) == 2)
    assert joined() == {**before, "scale": json.loads((first / "scale.json").read_text())["hash"]}


def copy_entry(source, folder, number):
    """Another variant of a cache entry, whose metadata comes last, as Triton writes it."""
    (metadata,) = (path for path in source.glob("*.json") if "__grp__" not in path.name)
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("*.json"), dirs_exist_ok=True)
    facts = json.loads(metadata.read_text()) | {"hash": f"{number:064x}"}
    (folder / metadata.name).write_text(json.dumps(facts))


def test_watch_follows_any_change_to_a_cache(irlens, serve, kernels, tmp_path):
    def rows(document):
        return sorted((k["hash"] or "", k["origin"], k["stages"]) for k in document["kernels"])

    def catches_up():
        expected = rows(irlens.json("info", cache))
        server.wait_for(lambda: rows(server.json("data/index")) == expected)

    cache, source = tmp_path / "cache", kernels / "cache/row_softmax-sm90"
    for number in range(3):
        copy_entry(source, cache / f"entry{number}", number)
    (cache / "loop").symlink_to(cache)
    server = serve(cache, "--watch")
    changes = [
        lambda: copy_entry(source, cache / "deep/er/entry", 3),
        lambda: (cache / "entry0/row_softmax.ptx").unlink(),
        lambda: copy_entry(source, cache / "entry0/within", 4),
        lambda: (cache / "entry1").rename(cache / "renamed"),
        lambda: copy_entry(source, cache / "entry2", 5),
        lambda: shutil.rmtree(cache / "deep"),
        lambda: copy_entry(source, cache / "deep/er/entry", 6),
        lambda: (shutil.rmtree(cache), copy_entry(source, cache / "entry2", 7)),
    ]
    for change in changes:
        change()
        catches_up()


def test_watch_sends_only_what_is_new_and_no_compile_in_progress(serve, kernels, tmp_path):
    def numbers(route):
        return [int(kernel["hash"], 16) for kernel in server.json(f"data/{route}")["kernels"]]

    source = kernels / "cache/row_softmax-sm90"
    copy_entry(source, tmp_path / "first", 1)
    server = serve(tmp_path, "--watch")
    numbering = server.json("status")["numbering"]
    compiling = tmp_path / ("A" * 52)
    compiling.mkdir()
    shutil.copy(source / "row_softmax.ttir", compiling)
    copy_entry(source, tmp_path / ("B" * 52), 2)
    server.wait_for(lambda: len(server.json("data/index")["kernels"]) > 1)
    assert (numbers("index"), numbers("recent")) == ([1, 2], [2])
    copy_entry(source, compiling, 3)
    server.wait_for(lambda: numbers("recent") == [2, 3])
    assert server.json("data/recent")["since"] == 1
    assert server.json("status")["numbering"] == numbering


def test_watch_does_not_analyse_a_kernel_twice(serve, examples, kernels, tmp_path):
    def quoted():
        findings = server.json("data/findings")["findings"]
        return {p["text"] for f in findings for p in f["places"] if f["kernel"] != "row_softmax"}

    shutil.copytree(examples, tmp_path / "work")
    server = serve(tmp_path / "work/cache", "--watch", "--source-root", tmp_path / "work")
    before = quoted()
    assert any("tl.load" in text for text in before)
    python = tmp_path / "work/kernels.py"
    python.write_text("\n" + python.read_text())
    shutil.copytree(kernels / "cache/row_softmax-sm90", tmp_path / "work/cache/new")
    server.wait_for(lambda: len(server.json("data/index")["kernels"]) == 9)
    assert quoted() == before
    assert "this file has changed" in server.json("data/kernel/0")["warnings"][0]


def test_one_op_has_the_history_that_the_whole_document_gives_it(serve, fixtures):
    server = serve(fixtures / "passes/triton/several-kernels.log.zst")
    followed = 0
    for pipeline in (0, 1, 0):
        whole = server.json(f"data/history/{pipeline}")
        for number, texts in list(enumerate(whole["passes"]))[::7]:
            for side, text in texts.items():
                ops = [-1, *([] if text is None else whole["texts"][text]), -1]
                for line in {*range(0, len(ops), len(ops) // 5 + 1), len(ops) - 1}:
                    op, expected = None if ops[line] < 0 else ops[line], []
                    while op is not None:
                        told, op = whole["ops"][op], whole["ops"][op].get("successor")
                        expected.append(
                            told if op is None else {**told, "successor": len(expected) + 1}
                        )
                    path = f"data/history/{pipeline}/{number}/{side}/{line}"
                    assert server.json(path)["ops"] == expected
                    followed += len(expected) > 1
    assert followed
    for part in ("9999/before/1", "0/beside/1", "0/after/1/2", "0/after/"):
        assert server.request(f"{server.root}data/history/0/{part}")[0] == 404


def test_what_stops_it_from_starting(irlens, serve, examples, tmp_path):
    assert "TRITON_CACHE_DIR" in irlens("serve", tmp_path, status=2).stderr
    assert "--input" in irlens("serve", examples, "--input", tmp_path / "absent", status=2).stderr
    taken = serve(examples).port
    assert "in use" in irlens("serve", examples, "--port", taken, status=2).stderr
