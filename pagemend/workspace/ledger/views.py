"""The SQL views. Each refers only to tables and to views above it."""

from pagemend.routing import PLAIN
from pagemend.workspace.ledger.rows import BY_A_VLM

_REPAIRED = "(p.repaired AND p.status <> 'failed')"  # Format 1 also marked a failed page that got better.

VIEWS = {
    "current_files": """
        SELECT * FROM file_rows
        WHERE state <> 'deleted'
          AND file_id NOT IN (SELECT replaces FROM file_rows WHERE replaces IS NOT NULL)
    """,
    "latest_publications": """
        SELECT * FROM publication_rows SEMI JOIN (
            SELECT file_id, max(published_at) AS published_at FROM publication_rows GROUP BY file_id
        ) USING (file_id, published_at)
    """,
    "documents": """
        SELECT f.source, f.path, f.sha256, f.pages,
               CASE WHEN f.state = 'quarantined' THEN f.state ELSE coalesce(p.status, 'pending') END
               AS status,
               coalesce(f.reason, p.reason) AS reason, p.output, coalesce(p.failed_pages, 0) AS failed_pages,
               f.size AS bytes, f.batch, f.seen_at, p.published_at, f.file_id
        FROM current_files f LEFT JOIN latest_publications p USING (file_id)
    """,
    "pages": f"""
        SELECT d.source, d.path, p.page, p.status, p.engine, {_REPAIRED} AS repaired, p.route,
               p.route_reason, p.reused, p.faults, p.reason, p.spans, p.characters, p.key, p.attempt_id,
               d.batch, p.published_at, d.file_id
        FROM page_rows p JOIN documents d USING (file_id, published_at)
        UNION ALL BY NAME
        SELECT source, path, unnest(range(1, pages + 1)) AS page, status, false AS repaired, false AS reused,
               batch, file_id
        FROM documents WHERE status = 'pending'
    """,
    "blocks": """
        SELECT source, path, page, b.kind, b.text, b.box, coalesce(b.section, []) AS section, b.engine,
               b.left_out, position
        FROM (
            SELECT source, path, page, unnest(parsed) AS b, generate_subscripts(parsed, 1) AS position
            FROM (SELECT *, from_json(blocks, '[{"kind": "VARCHAR", "text": "VARCHAR", "box": ["DOUBLE"],
                  "section": ["VARCHAR"], "engine": "VARCHAR", "left_out": "VARCHAR"}]') AS parsed
                  FROM block_rows)
            JOIN documents USING (file_id, published_at)
        )
    """,
    "attempts": "SELECT * EXCLUDE (fingerprint) FROM attempt_rows",
    "findings": """
        SELECT * FROM finding_rows QUALIFY row_number() OVER (
            PARTITION BY source, path, page, attempt_id, kind, message, span_start, box ORDER BY created_at
        ) = 1
    """,
    "file_changes": """
        SELECT f.*, CASE WHEN f.state = 'deleted' THEN f.state WHEN f.replaces IS NULL THEN 'added'
                         WHEN f.sha256 = earlier.sha256 THEN 'redone' ELSE 'changed' END AS change
        FROM file_rows f LEFT JOIN file_rows earlier ON earlier.file_id = f.replaces
    """,
    "history": """
        SELECT source, path, sha256, size AS bytes, pages, state, reason, batch, seen_at, scan_id, change
        FROM file_changes
    """,
    "batches": """
        SELECT batch, coalesce(files, 0) AS files, coalesce(pages, 0) AS pages,
               coalesce(failed, 0) AS failed_pages, completed_at,
               CASE WHEN completed_at IS NULL THEN 'pending' WHEN failed > 0 THEN 'failed' ELSE 'done' END
               AS status
        FROM (SELECT DISTINCT batch FROM file_rows)
        LEFT JOIN (
            SELECT batch, count(*) AS files, sum(failed_pages)::BIGINT AS failed,
                   (sum(pages) FILTER (status NOT IN ('filtered', 'quarantined')))::BIGINT AS pages
            FROM documents GROUP BY batch
        ) USING (batch)
        LEFT JOIN (SELECT batch, max(completed_at) AS completed_at FROM completion_rows GROUP BY batch)
        USING (batch)
    """,
    "refreshes": f"""
        WITH tallies AS (
            SELECT file_id, count_if(status = 'verified') AS verified,
                   count_if(status = 'unverified') AS unverified, count_if(status = 'blank') AS blank,
                   count_if(status = 'failed') AS failed, count_if({_REPAIRED}) AS repaired
            FROM page_rows p SEMI JOIN latest_publications USING (file_id, published_at) GROUP BY file_id
        )
        SELECT scan_id, min(seen_at) AS seen_at, count_if(state <> 'deleted')::BIGINT AS files,
               count_if(change = 'added')::BIGINT AS added, count_if(change = 'changed')::BIGINT AS changed,
               count_if(change = 'redone')::BIGINT AS redone, count_if(state = 'deleted')::BIGINT AS deleted,
               count_if(state = 'quarantined')::BIGINT AS quarantined,
               coalesce(sum(COLUMNS('^(pages|verified|unverified|blank|failed|repaired)$')), 0)::BIGINT
        FROM file_changes LEFT JOIN tallies USING (file_id) GROUP BY scan_id
    """,
    # What was paid stays paid, so the pages of deleted and edited files count too, each version once.
    # Calls overlap on a GPU, so its time is the sum of their shares, and not of their latencies.
    "spending": f"""
        WITH calls AS NOT MATERIALIZED (FROM attempt_rows WHERE {BY_A_VLM}),
        versions AS (
            SELECT max({{file_id: file_id, published_at: published_at}}) AS latest
            FROM publication_rows p JOIN file_rows f USING (file_id) WHERE p.output IS NOT NULL
            GROUP BY f.document, f.sha256
        ), files AS (
            SELECT count(*) AS pages, bool_or({_REPAIRED}) AS was_repaired,
                   count_if(route_reason = '{PLAIN}' AND NOT was_sent OR route = 'blank') AS routed,
                   count_if(route = 'vlm' AND reused AND was_sent) AS reused,
                   count_if(route = 'vlm' AND NOT (reused OR repaired OR status = 'failed')) AS sound
            FROM (SELECT *, hash(key) IN (SELECT hash(key) FROM calls) AS was_sent FROM page_rows) p
            SEMI JOIN (SELECT unnest(latest) FROM versions) USING (file_id, published_at) GROUP BY file_id
        )
        SELECT coalesce(COLUMNS(* EXCLUDE (server_seconds)), 0)::BIGINT, server_seconds
        FROM (
            SELECT count(*) AS calls, count(DISTINCT hash(key, model, settings)) AS pages_sent,
                   sum(input_tokens) AS input_tokens, sum(output_tokens) AS output_tokens,
                   coalesce(sum((call ->> 'server_seconds')::DOUBLE), 0) AS server_seconds,
                   sum(greatest(0, (call ->> 'output_limit')::DOUBLE - output_tokens))
                   FILTER (outcome = 'loop') AS unwritten_tokens
            FROM calls
        ), (
            SELECT coalesce(sum(pages), 0)
                   + (SELECT count(DISTINCT key) FROM calls
                      WHERE hash(key) NOT IN (SELECT hash(key) FROM page_rows)) AS pages,
                   sum(routed) AS routed, sum(reused) AS reused, sum(sound) FILTER (was_repaired) AS spared
            FROM files
        )
    """,
}
