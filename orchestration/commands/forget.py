"""`pagemend forget`."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("workspace", metavar="WORKSPACE")
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a source file, a folder or a whole source")


def run(arguments: argparse.Namespace) -> int:
    from orchestration.local_runs import local_runs
    from pagemend.engines.roster import Engines
    from pagemend.progress import printable
    from pagemend.wording import counted
    from pagemend.workspace import Workspace
    from pagemend.workspace.forgetting import erase, withdraw
    from pagemend.workspace.own_files import LISTING, rewriting

    workspace = Workspace.open(arguments.workspace)
    withdrawn = withdraw(workspace, arguments.paths)
    with Engines(workspace.settings) as engines, local_runs(workspace, engines) as runs:
        runs.publish_deletions()
        erased = erase(workspace, withdrawn.versions)
        deleted_runs = runs.erase(erased.batches)
    lines = [
        f"Documents removed from the Markdown and Dolma: {len(withdrawn.current):,}.",
        f"Erased from the ledger: the text of {counted(erased.pages, 'page')}, "
        f"and {counted(erased.calls, 'engine call')}.",
        "The view `history` keeps the files' names.",
        f"Dagster runs erased: {deleted_runs:,}.",
        *(f"{source} is no longer a source." for source in withdrawn.sources),
    ]
    for made in ("report", "dataset"):
        if workspace.store.read(f"{made}/{LISTING}"):
            with workspace.lock(made), rewriting(workspace.store, f"{made}/", []):
                lines.append(f"The {made} was deleted; `pagemend {made}` makes it anew.")
    if erased.shared_pages:
        lines.append(f"Pages kept, because another document has them too: {erased.shared_pages:,}.")
    taken = {row["output"] for row in workspace.ledger.stream("SELECT output FROM documents")}
    left = (row.output for row in withdrawn.current if row.output not in taken)
    lines += [
        f"markdown/{name} was edited, so it is yours to delete."
        for name in left
        if workspace.store.read(f"markdown/{name}")
    ]
    print("\n".join(map(printable, lines)))
    return 0
