"""Routes each page and gets its first answer, from the ledger if it was ever paid for."""

from assets.metadata import Shown, tally
from pagemend.flow import Cascade
from pagemend.interleave import Steps
from pagemend.workspace.batch import Batch, Content
from pagemend.workspace.results import load_calls
from pagereader.packing import unpack

ASKS_AGAIN = ("rotated", "overflow")
MOST_ASKS = 4  # Every rotation once. The cascade takes over from there.


def convert(batch: Batch) -> Shown:
    _recall(batch)
    remembered = sum(len(content.remembered) for content in batch.contents)
    cascade = batch.cascade("convert")
    batch.work((_convert(batch, cascade, each) for each in batch.contents), "Converting", len(batch.contents))
    calls = [call for each in batch.contents for call in each.calls if call not in each.remembered]
    metadata = {
        "routes": tally(each.route.target for each in batch.contents if each.route),
        "route reasons": tally(each.route.reason for each in batch.contents if each.route),
        "engine calls": len(calls),
        "calls by engine": tally(call.engine for call in calls),
        "answers found in the ledger": remembered,
        "input tokens": sum(call.answer.input_tokens for call in calls),
        "output tokens": sum(call.answer.output_tokens for call in calls),
    }
    cut_short = [
        each.describe(engine=call.engine, outcome=call.answer.outcome, detail=call.answer.detail)
        for each in batch.contents
        for call in each.calls[-1:]
        if call.answer.outcome != "ok"
    ]
    return Shown(metadata, cut_short)


def _recall(batch: Batch) -> None:
    by_key = {content.key: content for content in batch.contents}
    for key, call, payer in load_calls(batch.ledger, by_key):
        by_key[key].remembered.append(call)
        by_key[key].payers[call.id] = payer
    for content in batch.contents:
        # A failed page keeps its candidates, so that a backfill with fewer engines cannot make it worse.
        for document, number in content.places:
            if number in document.results:
                content.forgiven |= document.results[number].audits.keys()
        content.calls = [call for call in content.remembered if call.id in content.forgiven]


def _convert(batch: Batch, cascade: Cascade, content: Content) -> Steps[None]:
    content.route = batch.engines.route(unpack(content.packed_evidence))
    if content.route.target == "blank":
        return
    engine = batch.engines.open(content.route.target)
    assert engine, "a route leads only to engines that exist"
    yield from cascade.call(content, engine)
    while content.calls[-1].answer.outcome in ASKS_AGAIN and len(content.calls) < MOST_ASKS:
        yield from cascade.call(content, engine)
