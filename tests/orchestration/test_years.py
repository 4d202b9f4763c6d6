"""Seeded walks through a corpus's life. After each refresh that finishes, three promises hold."""

import contextlib
import itertools
import random
import subprocess

import pytest

from pagemend.workspace import Workspace
from tests.support.command import EXECUTABLE, NO_MINERU, front_matter
from tests.support.pdfs import page_text, write_pdf
from tests.support.server import ScriptedServer

PAID = "SELECT count(*), count(DISTINCT key) FROM attempts WHERE engine LIKE 'vlm:%'"
MOST_FILES = 8


class Life:
    def __init__(self, pagemend, server, seed):
        self.pagemend, self.server, self.chance = pagemend, server, random.Random(seed)
        self.files, self.numbers, self.route = {}, itertools.count(), "vlm"
        self.lost_calls = 0
        self.add()
        pagemend.convert("--server", server.url, "--route=vlm", "--set=outage_seconds=0.2", *NO_MINERU)

    def _name(self):
        return f"{self.chance.choice(['', 'a/', 'a/b/'])}{next(self.numbers)}.pdf"

    def _any(self):
        return self.chance.choice(sorted(self.files))

    def _write(self, name, seeds):
        self.files[name] = seeds
        write_pdf(self.pagemend.source / name, seeds)

    def add(self):
        if len(self.files) < MOST_FILES:
            self._write(self._name(), [next(self.numbers) for _ in range(self.chance.randint(1, 3))])

    def copy(self):
        if len(self.files) < MOST_FILES:
            self._write(self._name(), self.files[self._any()])

    def edit(self):
        name = self._any()
        self._write(name, [next(self.numbers), *self.files[name][:2]])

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
        store = Workspace(str(self.pagemend.workspace)).store
        name = self.chance.choice(sorted([*store.list("markdown/"), *store.list("dolma/")]))
        if share := self.chance.choice([None, 0.001, 0.6]):
            content = store.read(name)
            store.write(name, content[: int(share * len(content))])
        else:
            store.delete(name)

    def change_a_setting(self):
        self.route = self.chance.choice(["vlm", "vlm", "auto"])
        furniture, pages = self.chance.choice(["true", "false"]), self.chance.choice([2, 100])
        flags = [f"--route={self.route}", f"--set=keep_furniture={furniture}", f"--set=batch_pages={pages}"]
        self.pagemend.convert(*flags, *self.chance.choice([[], ["--scan-only"]]))

    def lose_the_server(self):
        self.server.stop()
        change = self.chance.choice([self.edit, self.rename])
        change()
        self.pagemend.convert(expect=int(change == self.edit and self.route == "vlm"))
        self.server.start()

    def kill(self):
        self.edit()
        self.rename()
        command = [EXECUTABLE, "convert", self.pagemend.source, "--out", self.pagemend.workspace]
        with contextlib.suppress(subprocess.TimeoutExpired):
            subprocess.run(command, timeout=self.chance.uniform(1, 5), capture_output=True, check=True)
        self.lost_calls = len(self.server.requests) - self.pagemend.value(PAID)  # In flight at the kill.

    def check(self):
        pagemend = self.pagemend
        wanted = {str(pagemend.source / name): seeds for name, seeds in self.files.items()}
        outputs = list(pagemend.markdown().values())
        assert sorted(front_matter(text)["source-pdf"] for text in outputs) == sorted(wanted)
        assert sorted(record["metadata"]["Source-File"] for record in pagemend.dolma()) == sorted(wanted)
        for text in outputs:
            pages = [page.partition("-->")[2].split() for page in text.split("<!-- page")[1:]]
            assert pages == [page_text(seed).split() for seed in wanted[front_matter(text)["source-pdf"]]]
        engine = "vlm:olmocr" if self.route == "vlm" else "reader"
        assert pagemend.rows("SELECT DISTINCT status, engine FROM pages") == [("verified", engine)]
        calls = len(self.server.requests) - self.lost_calls
        assert pagemend.rows(PAID) == [(calls, calls)]


EVENTS = [event for name, event in vars(Life).items() if not name.startswith("_") and name != "check"]


def walk(pagemend, seed, steps):
    with ScriptedServer() as server:
        life = Life(pagemend, server, seed)
        for event in life.chance.choices(EVENTS, k=steps):
            event(life)
            pagemend.convert()
            life.check()


def test_a_short_life(pagemend):
    walk(pagemend, 0, 8)


@pytest.mark.years
@pytest.mark.parametrize("seed", range(1, 21))
@pytest.mark.parametrize("place", ["folder", "s3"])
def test_a_thousand_steps_in_each_place(pagemend, request, place, seed):
    if place == "s3":
        pagemend.workspace = f"s3://{request.getfixturevalue('bucket').name}/corpus"
    walk(pagemend, seed, 50)
