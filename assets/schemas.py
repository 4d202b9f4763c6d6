"""The columns of the ledger's views, each shown on the asset that fills it."""

import functools

import dagster as dg

from pagemend.workspace.ledger import parquet
from pagemend.workspace.ledger.rows import WRITE_ORDER
from pagemend.workspace.ledger.views import VIEWS

VIEWS_OF = {
    "source_documents": ("documents", "refreshes"),
    "ingested_pages": ("history",),
    "converted_pages": ("attempts",),
    "page_audits": ("findings",),
    "repaired_pages": ("pages",),
    "published_corpus": ("blocks", "batches"),
}


@functools.cache
def _schemas() -> dict[str, dg.TableSchema]:
    """Over empty tables, so that no workspace is read."""
    tables = {table.table: parquet.select_all(table, []) for table in WRITE_ORDER}
    with parquet.connect() as database:
        for name, sql in (tables | VIEWS).items():
            database.execute(f"CREATE VIEW {name} AS {sql}")
        described = {name: database.execute(f"DESCRIBE {name}").fetchall() for name in VIEWS}
    return {
        name: dg.TableSchema([dg.TableColumn(*row[:2]) for row in rows]) for name, rows in described.items()
    }


def with_schemas(spec: dg.AssetSpec) -> dg.AssetSpec:
    if not (views := VIEWS_OF.get(spec.key.to_user_string())):
        return spec
    first, *others = views
    metadata = {"dagster/table_name": first, "dagster/column_schema": _schemas()[first]}
    return spec.merge_attributes(metadata=metadata | {f"view {name}": _schemas()[name] for name in others})
