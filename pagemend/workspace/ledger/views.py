"""The SQL views. Each refers only to tables and to views above it."""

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
    "pages": """
        SELECT d.source, d.path, p.page, p.status, p.engine, p.repaired, p.route, p.route_reason, p.reused,
               p.faults, p.reason, p.spans, p.characters, p.key, p.attempt_id,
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
    "history": """
        SELECT source, path, sha256, size AS bytes, pages, state, reason, batch, seen_at FROM file_rows
    """,
    "batches": """
        SELECT batch, files, pages, failed_pages, completed_at,
               CASE WHEN completed_at IS NULL THEN 'pending'
                    WHEN failed_pages > 0 THEN 'failed' ELSE 'done' END AS status
        FROM (SELECT batch, count(*) AS files, sum(pages)::BIGINT AS pages FROM file_rows GROUP BY batch)
        LEFT JOIN (
            SELECT batch, arg_max(failed_pages, completed_at) AS failed_pages,
                   max(completed_at) AS completed_at
            FROM completion_rows GROUP BY batch
        ) USING (batch)
    """,
    "refreshes": """
        WITH tallies AS (
            SELECT file_id, count_if(status = 'verified') AS verified,
                   count_if(status = 'unverified') AS unverified, count_if(status = 'blank') AS blank,
                   count_if(status = 'failed') AS failed, count_if(repaired) AS repaired
            FROM page_rows SEMI JOIN latest_publications USING (file_id, published_at) GROUP BY file_id
        )
        SELECT scan_id, min(seen_at) AS seen_at, count_if(state <> 'deleted')::BIGINT AS files,
               count_if(state = 'deleted')::BIGINT AS deleted,
               count_if(state = 'quarantined')::BIGINT AS quarantined,
               coalesce(sum(COLUMNS('^(pages|verified|unverified|blank|failed|repaired)$')), 0)::BIGINT
        FROM file_rows LEFT JOIN tallies USING (file_id) GROUP BY scan_id
    """,
}
