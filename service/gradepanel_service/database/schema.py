"""Every feature's tables, gathered for Alembic."""

from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.jobs.tables import Worker
from gradepanel_service.keys.tables import Account, Key
from gradepanel_service.monitoring.tables import Tally
from gradepanel_service.slides.tables import Case, Slide

TABLES = (Account, Key, Case, Slide, Analysis, Worker, Tally)
