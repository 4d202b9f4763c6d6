"""Seeded walks through a corpus's life. After each refresh that finishes, three promises hold.

Steps go through the command, with two savings: the page workers outlive it, and no Dagster run records it.
"""

import itertools
import multiprocessing
import os
import random
import re
import signal
from collections import Counter

import pytest

from orchestration.cli import main
from pagemend import flow
from pagemend.workspace import Workspace
from pagemend.workspace.ledger import compaction
from tests.support import direct, faults
from tests.support.command import NO_MINERU, front_matter
from tests.support.pdfs import page_text, write_pdf
from tests.support.server import ScriptedServer

pytestmark = pytest.mark.usefixtures("shared_workers")

PAID = "SELECT count(*) AS calls, count(DISTINCT key) AS pages FROM attempts WHERE engine LIKE 'vlm:%'"
MOST_FILES = 5
LINK, PNG_END = re.compile(r"!\[Figure\]\([./]*(.+?)\)"), b"IEND\xaeB`\x82"
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload([__name__])


def prepare(patch):
    direct.leave_dagster_out(patch)
    patch.setattr(flow, "gather_packed", faults.gather_with_a_doubt_on_odd_keys)
    patch.setattr(compaction, "LOOSE_BATCHES", 4)
    patch.setattr(compaction, "PACK_BYTES", 1 << 20)


def convert_and_die(source, workspace, environment, changes):
    """SIGKILL comes just before the store's change of that number."""
    os.environ.update(environment)
    prepare(patch := pytest.MonkeyPatch())
    store, count = type(Workspace(workspace).store), itertools.count()

    def fatal(change):
        def changing(*arguments, **options):
            if next(count) == changes:
                os.kill(os.getpid(), signal.SIGKILL)
            return change(*arguments, **options)

        return changing

    for name in ("write", "move_in", "delete"):
        patch.setattr(store, name, fatal(getattr(store, name)))
    raise SystemExit(main(["convert", source, "--out", workspace]))


class Life:
    def __init__(self, pagemend, server, seed):
        self.pagemend, self.server, self.chance = pagemend, server, random.Random(seed)
        self.files, self.numbers, self.route = {}, itertools.count(), "vlm"
        self.has_pictures, self.figures = bool(self.chance.getrandbits(1)), False
        self.cut_off = set()
        """The texts of pages whose answer was not yet durable at a kill."""
        self.add()
        flags = ["--route=vlm", "--set=outage_seconds=0.05", "--set=workers=1", *NO_MINERU]
        pagemend.convert("--server", server.url, *flags)
        self.workspace = Workspace(str(pagemend.workspace))

    def _name(self):
        return f"{self.chance.choice(['', 'a/', 'a/b/'])}{next(self.numbers)}.pdf"

    def _any(self):
        return self.chance.choice(sorted(self.files))

    def _write(self, name, seeds):
        self.files[name] = seeds
        write_pdf(self.pagemend.source / name, seeds, figure=self.has_pictures)

    def add(self):
        if len(self.files) < MOST_FILES:
            self._write(self._name(), [next(self.numbers) for _ in range(self.chance.randint(1, 3))])

    def copy(self):
        if len(self.files) < MOST_FILES:
            self._write(self._name(), self.files[self._any()])

    def edit(self):
        name = self._any()
        self._write(name, [next(self.numbers), *self.files[name][:2]])
        return page_text(self.files[name][0])

    def rename(self):
        old, new = self._any(), self._name()
        (self.pagemend.source / new).parent.mkdir(parents=True, exist_ok=True)
        (self.pagemend.source / old).rename(self.pagemend.source / new)
        self.files[new] = self.files.pop(old)

    def move(self):
        self.pagemend.source = self.pagemend.source.rename(
            self.pagemend.source.with_name(f"source-{next(self.numbers)}")
        )

    def delete(self):
        if len(self.files) > 1:
            del self.files[name := self._any()]
            (self.pagemend.source / name).unlink()

    def damage_an_output(self):
        store = self.workspace.store
        name = self.chance.choice(sorted([*store.list("markdown/"), *store.list("dolma/")]))
        if share := self.chance.choice([None, 0.001, 0.6]):
            content = store.read(name)
            store.write(name, content[: int(share * len(content))])
        else:
            store.delete(name)

    def change_a_setting(self):
        self.route = self.chance.choice(["vlm", "vlm", "auto"])
        furniture, pages = self.chance.choice(["true", "false"]), self.chance.choices([4, 100], [1, 5])[0]
        flags = [f"--route={self.route}", f"--set=keep_furniture={furniture}", f"--set=batch_pages={pages}"]
        self.figures = self.has_pictures and self.chance.random() < 0.8
        self.pagemend.convert(
            *flags, f"--set=figures={self.figures}", *self.chance.choice([[], ["--scan-only"]])
        )

    def lose_the_server(self):
        self.chance.choice([self._stop_the_server, self._stop_the_server, self._drop_the_server])()

    def _stop_the_server(self):
        self.server.stop()
        change = self.chance.choice([self.edit, self.rename])
        change()
        finished = self.pagemend("convert", self.pagemend.source, "--out", self.pagemend.workspace)
        assert finished.status in {0, int(change == self.edit)}, finished
        self.server.start()

    def _drop_the_server(self):
        self.route = "auto"
        self.pagemend.convert("--route=auto", "--set=servers=")
        self.check()
        self.pagemend.convert("--server", self.server.url, "--scan-only")

    def kill(self):
        text, paid = self.edit(), self.workspace.sql(PAID)
        self.rename()
        places = (str(self.pagemend.source), str(self.pagemend.workspace))
        changes = self.chance.randrange(self.chance.choice([20, 20, 70]))  # Packing makes the most.
        run = FORKS.Process(target=convert_and_die, args=(*places, dict(os.environ), changes))
        run.start()
        run.join()
        assert run.exitcode in (0, -signal.SIGKILL)
        if run.exitcode and self.workspace.sql(PAID) == paid:
            self.cut_off.add(text)

    def check(self):
        pagemend = self.pagemend
        wanted = {str(pagemend.source / name): seeds for name, seeds in self.files.items()}
        outputs, records = list(pagemend.markdown().values()), pagemend.dolma()
        assert sorted(front_matter(text)["source-pdf"] for text in outputs) == sorted(wanted)
        assert sorted(record["metadata"]["Source-File"] for record in records) == sorted(wanted)
        linked = [f"markdown/{name}" for text in outputs for name in LINK.findall(text)]
        assert sorted(linked) == sorted(self.workspace.store.list("markdown/figures/"))
        assert len(linked) == self.figures * sum(map(len, wanted.values()))
        assert all(self.workspace.store.read(name).endswith(PNG_END) for name in linked)
        for text in outputs:
            pages = [page.partition("-->")[2].split() for page in LINK.sub("", text).split("<!-- page")[1:]]
            assert pages == [page_text(seed).split() for seed in wanted[front_matter(text)["source-pdf"]]]
        for record in records:
            texts = map(page_text, wanted[record["metadata"]["Source-File"]])
            assert record["text"].split() == " ".join(texts).split()
        pages = self.workspace.sql("SELECT key, status, engine FROM pages")
        assert len(pages) == sum(map(len, wanted.values()))
        for page in pages:
            is_hard = faults.is_odd(page["key"])
            assert page["engine"] == ("vlm:olmocr" if is_hard or self.route == "vlm" else "reader")
            assert page["status"] == ("unverified" if is_hard else "verified")
        sent = Counter(request.text for request in self.server.requests)
        assert all(count <= 1 + (text in self.cut_off) for text, count in sent.items())
        [paid] = self.workspace.sql(PAID)
        assert len(sent.keys() - self.cut_off) <= paid["calls"] == paid["pages"] <= len(sent)


EVENTS = [event for name, event in vars(Life).items() if not name.startswith("_") and name != "check"]


@pytest.fixture
def walk(pagemend, monkeypatch, stack):
    prepare(monkeypatch)
    server = stack.enter_context(ScriptedServer())

    def go(seed, events):
        life = Life(pagemend, server, seed)
        for event in events:
            event(life)
            pagemend.convert()
            life.check()

    return go


def test_a_life_with_each_event(walk, pagemend):
    walk(1, [Life.change_a_setting, *EVENTS])
    assert len(list(pagemend.workspace.glob("ledger/file_rows/*"))) <= compaction.LOOSE_BATCHES + 3


@pytest.mark.years
@pytest.mark.parametrize("seed", range(1, 21))
@pytest.mark.parametrize("place", ["folder", "s3"])
def test_a_thousand_steps_in_each_place(pagemend, walk, request, place, seed):
    if place == "s3":
        pagemend.workspace = f"s3://{request.getfixturevalue('seaweed').name}/corpus"
    seed = f"{place} {seed}"
    walk(seed, random.Random(f"events {seed}").choices(EVENTS, k=50))
