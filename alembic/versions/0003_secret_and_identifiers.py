"""Add the site's secret, let jobs wait for a model, finish earlier erasures, and normalise identifiers."""

import re
import secrets
import shutil
import unicodedata
from datetime import UTC, datetime, timedelta

import sqlalchemy as sa
from alembic import context, op

revision = "0003"
down_revision = "0002"

TIME = sa.DateTime(timezone=True)
REORDERING = re.compile("[\u202a-\u202e\u2066-\u2069]")
BLANK = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\uffa0\ufe00-\ufe0f\U000e0100-\U000e01ef]"
)
OWN_MEANING = ("<super>", "<sub>", "<fraction>")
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
    _finish_earlier_erasures()
    _expect_recent_models()
    for name, columns in IDENTIFIERS.items():
        _normalise(name, columns)
    # A restore that was killed left these.
    for folder in context.config.attributes["home"].glob("slides/*/.partial-*"):
        shutil.rmtree(folder)


def _finish_earlier_erasures() -> None:
    erased = (
        op.get_bind()
        .scalars(sa.text("SELECT subject FROM audit_entries WHERE action = 'slide.erased'"))
        .all()
    )
    if not erased:
        return
    with (context.config.attributes["home"] / "erasures.log").open("a") as log:
        log.writelines(f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ} slide.erased {each}\n" for each in erased)
    columns = sa.column("sha256"), sa.column("awaits_purge", sa.Boolean), sa.column("created_at", TIME)
    row = {"sha256": "0" * 64, "awaits_purge": True, "created_at": datetime.now(UTC)}
    op.bulk_insert(sa.table("discards", *columns), [row])


def _expect_recent_models() -> None:
    """One that has lain unused for longer may have been deleted on purpose."""
    analyses = sa.table("analyses", sa.column("model"), sa.column("created_at", TIME))
    columns = sa.column("name"), sa.column("live_folder"), sa.column("stopped", sa.Boolean)
    deployments = sa.table("deployments", *columns, sa.column("earlier", sa.JSON))
    last_uses = sa.select(analyses.c.model, sa.func.max(analyses.c.created_at)).group_by(analyses.c.model)
    used, known = (
        op.get_bind().execute(last_uses).all(),
        set(op.get_bind().scalars(sa.select(deployments.c.name))),
    )
    for name, at in used:
        if name not in known and at > max(last for _, last in used) - timedelta(days=7):
            op.bulk_insert(
                deployments, [{"name": name, "live_folder": name, "stopped": False, "earlier": []}]
            )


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
    plain = (
        each
        if unicodedata.decomposition(each).startswith(OWN_MEANING)
        else unicodedata.normalize("NFKC", each)
        for each in visible
    )
    normal = unicodedata.normalize("NFC", "".join(plain)).replace("\u2010", "-").strip()
    return normal if len(normal) <= 200 else None


def _is_taken(accessions: sa.TableClause, number: int, values: dict[str, str]) -> bool:
    owner = op.get_bind().scalar(sa.select(accessions.c.account_number).filter_by(number=number))
    same = sa.select(accessions.c.number).filter_by(account_number=owner, **values)
    return op.get_bind().scalar(same.where(accessions.c.number != number)) is not None
