import json

import dagster as dg
import msgspec

from assets.corpus_tests import corpus_tests
from pagemend.engines.roster import Engines
from pagemend.progress import Progress
from pagemend.workspace import Workspace
from tests.support.pdfs import paragraphs


def test_the_check_runs_on_each_published_page(workspace, tmp_path):
    specs = {
        "mended": {"type": "present", "page": 2, "text": paragraphs(2)[1]},
        "no loop": {"type": "absent", "page": 3, "text": "come round again"},
        "other page": {"type": "present", "page": 1, "text": paragraphs(2)[1]},
        "gutted": {"type": "absent", "page": 4, "text": "anything"},
        "gone": {"type": "baseline", "page": 1, "pdf": "deleted.pdf"},
    }
    lines = (json.dumps({"id": name, "pdf": "harbour.pdf"} | spec) for name, spec in specs.items())
    (tmp_path / "mine.jsonl").write_text("\n".join(lines))
    published = workspace / "markdown/harbour.md"
    published.write_text(published.read_text().split(paragraphs(4)[1])[0])
    opened = Workspace.open(str(workspace))
    opened.save(msgspec.structs.replace(opened.settings, tests=str(tmp_path)))
    with Engines(opened.settings) as engines:
        result = dg.materialize(
            [corpus_tests], resources={"workspace": opened, "engines": engines, "progress": Progress()}
        )
    (check,) = result.get_asset_check_evaluations()
    assert not check.passed
    faults = [record.data["id"] for record in check.metadata["first faults"].records]
    assert faults == ["other page", "gutted", "gone"]
