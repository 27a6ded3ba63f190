from alembic import command
from sqlalchemy import MetaData, select

from gradepanel_service.database.connection import Database
from gradepanel_service.database.migration import alembic_config, open_database
from gradepanel_service.reviews.tables import Review
from gradepanel_service.settings import Settings
from gradepanel_service.slides.tables import Case

DERIVED = ("state", "urgent", "flagged", "flag_tells_grade", "held_panel_size", "task_name", "position")


def reviews_in(database, ids):
    columns = [getattr(Review, name) for name in (*DERIVED, "audit_sample")]
    with database.transaction() as session:
        return session.execute(
            select(*columns).join(Case).where(Case.id.in_(ids)).order_by(Case.number)
        ).all()


def test_cases_from_before_reviews_get_those_that_new_ones_do(lab, database_url, tmp_path):
    cases = [lab.cleared(accession="S1"), lab.flagged(priority="urgent"), lab.queued(accession="S1")]
    cases += [lab.cleared("NDBE", model="barrett"), lab.finish(lab.queued(), None), lab.queued(stain="p53")]
    cases += [lab.cleared(), lab.cleared()]
    lab.withdraw(cases[-2])
    lab.erase(cases[-1])
    settings, first = Settings(home=tmp_path, database_url=database_url), MetaData()
    with (engine := Database(settings).engine).begin() as older, lab.database.engine.connect() as present:
        command.upgrade(alembic_config(older), "0001")
        first.reflect(older)
        for name in ("accounts", "tasks", "accessions", "cases", "slides", "analyses"):
            rows = present.execute(first.tables[name].select()).mappings()
            for row in rows:
                older.execute(first.tables[name].insert(), {k: v for k, v in row.items() if v is not None})
    engine.dispose()

    ids, upgraded = [case["case_id"] for case in cases], open_database(settings, upgrade=True)
    assert reviews_in(upgraded, ids) == reviews_in(lab.database, ids)
    assert len(reviews_in(upgraded, ids)) == len(cases)
    upgraded.engine.dispose()
