"""Every table, gathered for Alembic and for backups."""

from gradepanel_service.infra.tables.accounts import (
    Account,
    AuditEntry,
    BrowserSession,
    Key,
    Password,
    SignInAttempt,
)
from gradepanel_service.infra.tables.cases import Accession, Analysis, Case, Discard, IdempotencyKey, Slide
from gradepanel_service.infra.tables.events import Delivery, Endpoint, Event
from gradepanel_service.infra.tables.models import Deployment, StoredTask
from gradepanel_service.infra.tables.operations import Home, SiteSecret, Tally, Upload, Worker
from gradepanel_service.infra.tables.reviews import Meeting, Read, ReadRequest, Reveal, Review, Signature

TABLES = (
    *(Home, SiteSecret, Account, Key, AuditEntry),
    *(Password, BrowserSession, SignInAttempt),
    *(Accession, Case, Slide, Discard, Upload),
    *(StoredTask, Deployment, Analysis, IdempotencyKey),
    *(Review, Read, Reveal, ReadRequest, Meeting, Signature),
    *(Event, Endpoint, Delivery, Worker, Tally),
)
