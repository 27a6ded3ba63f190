def migrate() -> None:
    """Create the service's tables, or bring them up to date."""
    from gradepanel_service.infra.job_queue import JobQueue
    from gradepanel_service.infra.migration import REVISIONS, database_errors, open_database
    from gradepanel_service.infra.settings import load_settings

    with database_errors(database := open_database(load_settings(), upgrade=True)):
        JobQueue(database)
    print(f"The database is at revision {REVISIONS[-1]}.")
