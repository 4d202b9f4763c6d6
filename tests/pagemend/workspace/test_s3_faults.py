"""Against a loopback stand-in that answers as S3's documentation says."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest

from pagemend.workspace import s3
from pagemend.workspace.sources import fetch, list_source
from pagereader.errors import OutageError


class Bucket(BaseHTTPRequestHandler):
    """Its policy lets anyone read `pdfs/*`, and list under that prefix alone."""

    def answer(self, status, body=b"", length=None):
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.send_header("ETag", '"tag"')
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))

    def refuse(self, status, code):
        self.answer(status, f"<Error><Code>{code}</Code></Error>".encode())

    def do_GET(self):
        self.server.signed.append("Authorization" in self.headers)
        address, objects = urlsplit(self.path), self.server.objects
        [prefix] = parse_qs(address.query).get("prefix", [""])
        if prefix.startswith("pdfs/"):
            entry = "<Contents><Key>{}</Key><Size>9</Size><ETag>tag</ETag></Contents>"
            listed = "".join(entry.format(key) for key in objects if key.startswith(prefix))
            self.answer(200, f"<ListBucketResult>{listed}</ListBucketResult>".encode())
        elif content := objects.get(address.path.removeprefix("/bucket/")):
            self.server.faults -= 1
            self.answer(200, content[:4] if self.server.faults >= 0 else content, len(content))
        else:
            self.refuse(403, "AccessDenied")

    do_HEAD = do_GET  # noqa: N815

    def do_PUT(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.server.faults -= 1
        self.refuse(409, "ConditionalRequestConflict") if self.server.faults >= 0 else self.answer(200)

    def handle_expect_100(self):
        return True

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Bucket) as server:
        server.objects, server.signed, server.faults = {"pdfs/a.pdf": b"%PDF-1.7\n", "b.pdf": b"%PDF"}, [], 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(s3, "PAUSE_SECONDS", 0)
        s3.client.cache_clear()
        yield server
        server.shutdown()
    s3.client.cache_clear()


def listed(source):
    return [entry.path for entry in list_source(f"s3://bucket/{source}").entries]


def test_a_policy_for_one_prefix_is_enough(server):
    assert listed("pdfs") == listed("pdfs/*.pdf") == ["a.pdf"]
    assert listed("b.pdf") == ["b.pdf"]
    assert s3.S3Store("s3://bucket/pdfs/out").read("pagemend.json") is None
    assert all(server.signed)


def test_a_cut_download_starts_again(server, tmp_path):
    server.faults = 2
    fetch("s3://bucket/pdfs", "a.pdf", tmp_path / "a")
    assert (tmp_path / "a").read_bytes() == b"%PDF-1.7\n"
    server.faults = 99
    with pytest.raises(OutageError):
        fetch("s3://bucket/pdfs", "a.pdf", tmp_path / "a")


def test_a_conditional_write_that_meets_another_is_made_again(server, tmp_path):
    server.faults = 1
    (tmp_path / "file").write_text("rows")
    assert s3.S3Store("s3://bucket/pdfs").create("name", tmp_path / "file") and server.faults == -1


def test_a_public_bucket_needs_no_credentials(server, monkeypatch, tmp_path):
    for name in ("AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.delenv(name)
    for name in ("AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "none"))
    assert (listed("pdfs"), server.signed) == (["a.pdf"], [False])
    with pytest.raises(PermissionError, match="no AWS credentials were found"):
        listed("private")
