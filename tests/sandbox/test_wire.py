"""The fakes' HTTP server, spoken to by Python's own client from inside a cell."""

import json

import pytest
import zstandard

from tests.conftest import Cli

CLIENT = """
import gzip, http.client, sys
connection = http.client.HTTPConnection("127.0.0.1", int(sys.argv[1]))
def ask(method, path, body=None, **headers):
    connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
    answer = connection.getresponse()
    answer.read()
    print(answer.status, connection.sock.getsockname()[1])
"""
ZSTD = zstandard.compress(b'{"input": "zstd"}')
CASES = {
    "ordinary": f"""
ask("POST", "/v1/responses", b'{{"input": "plain"}}')
ask("POST", "/v1/responses", iter([b'{{"input": ', b'"chunked"}}']))
ask("POST", "/v1/responses", gzip.compress(b'{{"input": "gzip"}}'), Content_Encoding="gzip")
ask("POST", "/v1/responses", {ZSTD!r}, Content_Encoding="zstd")
ask("HEAD", "/v1/models")
ask("PUT", "/elsewhere?x=1", b"not JSON", X_Probe="yes")
""",
    "bomb": 'ask("POST", "/v1/responses", gzip.compress(bytes(40 << 20)), Content_Encoding="gzip")',
    "endless": 'ask("POST", "/elsewhere", iter(lambda: bytes(1 << 20), None))',
    "unknown_encoding": 'ask("POST", "/v1/responses", b"{}", Content_Encoding="br")',
}
PROBE = """
def test_{name}(codex, model):
    codex.run()
    port = model.url.split(":")[2].removesuffix("/v1")
    said = codex.spawn(["python3", "-c", {script!r}, port]).check().stdout.split()
    inputs = [request.body["input"] for request in model.requests]
    observe(statuses=" ".join(said[::2]), connections=len(set(said[1::2])), inputs=" ".join(inputs))
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    cli = Cli(tmp_path_factory.mktemp("wire"))
    probes = "".join(PROBE.format(name=name, script=CLIENT + script) for name, script in CASES.items())
    cli.write("test_wire.py", "from matrix import observe\n" + probes)
    rows = cli.results("--binary", cli.stand_in("true"), "--probes", "test_wire.py", "--keep=kept", status=3)
    return rows, cli.folder / "kept/local"


def test_chunked_and_compressed_bodies_share_one_connection(run):
    expected = {"statuses": "200 200 200 200 404 404", "connections": 1, "inputs": "plain chunked gzip zstd"}
    assert run[0]["ordinary"]["observed"] == expected


def test_every_exchange_is_kept_with_its_answer(run):
    (kept,) = run[1].glob("ordinary/*-model-exchanges.json")
    *_, compressed, _, unknown = json.loads(kept.read_text())
    assert compressed["body"] == {"input": "zstd"}
    assert "Reply number 4." in compressed["answer"]["body"]
    assert (unknown["method"], unknown["path"], unknown["body"]) == ("PUT", "/elsewhere?x=1", "not JSON")
    assert (unknown["headers"]["x-probe"], unknown["answer"]["status"]) == ("yes", 404)


@pytest.mark.parametrize(
    ("name", "said"), [("bomb", "more than 32 MiB"), ("endless", "more than 32 MiB"), ("unknown-encoding", "br")]
)
def test_what_cannot_be_recorded_is_an_error(run, name, said):
    assert run[0][name]["status"] == "error"
    assert said in run[0][name]["message"]
