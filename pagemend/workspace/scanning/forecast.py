"""What a change of settings will cost, before a page is sent."""

from collections.abc import Collection

from pagemend.engines.roster import Engines
from pagemend.workspace.ledger import Ledger, one_of

# Whatever would send a page to a VLM also keeps the reader's text from being verified.
_PLAIN = "(route = 'reader' AND status = 'verified' AND NOT repaired)"


def pages_to_send(ledger: Ledger, engines: Engines, file_ids: Collection[int]) -> int:
    """At most so many distinct pages of these published files want the VLM and have no answer from it."""
    if not file_ids or not engines.settings.has_vlm:
        return 0
    sql = f"""SELECT count(DISTINCT key) AS pages
              FROM page_rows SEMI JOIN latest_publications USING (file_id, published_at)
              WHERE {one_of("file_id", file_ids)} AND route <> 'blank' AND (? OR NOT {_PLAIN})
                AND key NOT IN (SELECT key FROM attempt_rows LEFT JOIN alias_rows ON name = fingerprint
                                WHERE coalesce(alias, fingerprint) = ?)"""
    parameters = [engines.settings.route == "vlm", engines.by_kind["vlm"].fingerprint]
    return int(ledger.query(sql, parameters)[0]["pages"])
