import shutil

import pytest

from pagemend.workspace import Workspace, s3
from pagemend.workspace.sources import list_source
from tests.support.command import free_port
from tests.support.pdfs import page_text, write_pdf

pytestmark = pytest.mark.usefixtures("shared_workers")


def test_source_and_workspace_on_s3(pagemend, bucket, tmp_path):
    for seed, key in enumerate(["in/a.pdf", "in/../up.pdf", "in/x//y z+%.pdf", "inbox/other.pdf"]):
        bucket.put_object(Key=key, Body=write_pdf(tmp_path / "new.pdf", [seed]).read_bytes())
    pagemend.source, pagemend.workspace = f"s3://{bucket.name}/in", f"s3://{bucket.name}/in/out"

    pagemend.convert()

    markdown = pagemend.markdown()
    assert list(markdown) == ["__/up.md", "a.md", "x/_/y z+%.md"]
    assert page_text(1) in markdown["__/up.md"]

    shutil.rmtree(Workspace(pagemend.workspace).state)  # As on another machine.
    bucket.Object("in/a.pdf").delete()
    assert "2 unchanged, 1 deleted." in pagemend.convert().err
    assert len(pagemend.markdown()) == len(pagemend.dolma()) == 2
    assert pagemend.value("SELECT count(*) FROM attempts") == 3


def test_listings_are_paged_and_take_globs(bucket, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    for key in ["d/1.pdf", "d/2.pdf", "d/3.txt", "d/e/", "d/e/4.pdf", "d/w/pagemend.json", "d/w/5.pdf"]:
        bucket.put_object(Key=key, Body=b"x")

    def listed(source):
        return [entry.path for entry in list_source(f"s3://{bucket.name}/{source}").entries]

    assert listed("d") == ["1.pdf", "2.pdf", "e/4.pdf"]
    assert listed("d/*.pdf") == ["1.pdf", "2.pdf"]
    assert listed("**/4.pdf") == ["d/e/4.pdf"]
    assert listed("d/2.pdf") == ["2.pdf"]


def test_only_one_scan_gets_a_batch_number(bucket, tmp_path):
    store = s3.S3Store(f"s3://{bucket.name}/w")
    results = []
    for text in ("first", "second"):
        (tmp_path / "file").write_text(text)
        results.append(store.create("name", tmp_path / "file"))
    assert (results, store.read("name")) == ([True, False], b"first")


def test_a_wrong_bucket_and_an_outage_are_told_apart(pagemend, bucket, monkeypatch):
    finished = pagemend("status", "s3://no-such-bucket/w")
    assert (finished.status, "NoSuchBucket" in finished.err) == (2, True)

    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("AWS_MAX_ATTEMPTS", "1")
    s3.client.cache_clear()
    finished = pagemend("status", f"s3://{bucket.name}/w")
    assert (finished.status, "out of reach" in finished.err) == (1, True)


def test_a_workspace_made_anew_in_the_same_place_knows_nothing_of_the_old(pagemend, bucket):
    pagemend.workspace = f"s3://{bucket.name}/out"
    for seed in (1, 2):
        write_pdf(pagemend.source / f"{seed}.pdf", [seed])
        pagemend.convert()
        assert [(name, page_text(seed) in text) for name, text in pagemend.markdown().items()] == [
            (f"{seed}.md", True)
        ]
        bucket.objects.all().delete()
        (pagemend.source / f"{seed}.pdf").unlink()
