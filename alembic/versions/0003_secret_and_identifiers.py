"""Add the site's secret, let jobs wait for a model, finish earlier erasures, and normalise identifiers."""

import re
import secrets
import shutil
import unicodedata
from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import context, op

revision = "0003"
down_revision = "0002"

REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
LOOKUP_KEYS = {"identifier", "issuer", "patient_key", "barcode"}
IDENTIFIERS = {
    "accessions": ("identifier", "issuer"),
    "cases": ("patient_key", "specimen", "site"),
    "slides": ("barcode", "block", "stain"),
}


def upgrade() -> None:
    secret = sa.Column("secret", sa.String(64), nullable=False)
    table = op.create_table("site_secrets", secret, sa.PrimaryKeyConstraint("secret", name="pk_site_secrets"))
    op.bulk_insert(table, [{"secret": secrets.token_hex(32)}])
    op.add_column("analyses", sa.Column("is_parked", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column(
        "discards", sa.Column("awaits_purge", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    _purge_earlier_erasures()
    for name, columns in IDENTIFIERS.items():
        _normalise(name, columns)
    # A restore that was killed left these.
    for folder in context.config.attributes["home"].glob("slides/*/.partial-*"):
        shutil.rmtree(folder)


def _purge_earlier_erasures() -> None:
    if op.get_bind().scalar(sa.text("SELECT 1 FROM audit_entries WHERE action = 'slide.erased' LIMIT 1")):
        columns = (
            sa.column("sha256"),
            sa.column("awaits_purge", sa.Boolean),
            sa.column("created_at", sa.DateTime(True)),
        )
        row = {"sha256": "0" * 64, "awaits_purge": True, "created_at": datetime.now(UTC)}
        op.bulk_insert(sa.table("discards", *columns), [row])


def _normalise(name: str, columns: tuple[str, ...]) -> None:
    connection, table = op.get_bind(), sa.table(name, *map(sa.column, ("number", "account_number", *columns)))
    rows = sa.select(table.c.number, *(table.c[each] for each in columns)).order_by(table.c.number)
    unusual = [
        row
        for row in connection.execute(rows, execution_options={"yield_per": 5000})
        if not all(text.isascii() for text in row[1:] if text)
    ]
    for number, *texts in unusual:
        stored, own = dict(zip(columns, texts, strict=True)), table.c.number == number
        marked = {key: text and REORDERING.sub("\ufffd", text) for key, text in stored.items()}
        normal = marked | {key: _normal(stored[key]) or marked[key] for key in LOOKUP_KEYS & stored.keys()}
        # Two accessions that differ only in spelling stay two, since each may have been reported.
        for values in (normal, marked):
            if name != "accessions" or not _is_taken(table, number, values):
                connection.execute(table.update().where(own).values(values))
                break


def _normal(text: str | None) -> str | None:
    visible = "".join(each for each in BLANK.sub("", text or "") if unicodedata.category(each) != "Cf")
    normal = unicodedata.normalize("NFKC", visible).strip()
    return normal if len(normal) <= 200 else None


def _is_taken(accessions: sa.TableClause, number: int, values: dict[str, str]) -> bool:
    owner = op.get_bind().scalar(sa.select(accessions.c.account_number).filter_by(number=number))
    same = sa.select(accessions.c.number).filter_by(account_number=owner, **values)
    return op.get_bind().scalar(same.where(accessions.c.number != number)) is not None
