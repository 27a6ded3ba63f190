"""Every feature's tables, gathered for Alembic."""

from gradepanel_service.accessions.tables import Accession
from gradepanel_service.analyses.tables import Analysis, IdempotencyKey
from gradepanel_service.audit.tables import AuditEntry
from gradepanel_service.database.tables import Home, Turn
from gradepanel_service.events.tables import Event
from gradepanel_service.jobs.tables import Worker
from gradepanel_service.keys.tables import Account, Key
from gradepanel_service.models.tables import Deployment, StoredTask
from gradepanel_service.monitoring.tables import Tally
from gradepanel_service.reviews.tables import Meeting, Read, ReadRequest, Reveal, Review, Signature
from gradepanel_service.sign_in.tables import Attempt, BrowserSession, Password
from gradepanel_service.slides.tables import Case, Discard, Slide
from gradepanel_service.uploads.tables import Upload
from gradepanel_service.webhooks.tables import Delivery, Endpoint

TABLES = (
    *(Turn, Home, Account, Key, AuditEntry),
    *(Password, BrowserSession, Attempt),
    *(Accession, Case, Slide, Discard, Upload),
    *(StoredTask, Deployment, Analysis, IdempotencyKey),
    *(Review, Read, Reveal, ReadRequest, Meeting, Signature),
    *(Event, Endpoint, Delivery, Worker, Tally),
)
