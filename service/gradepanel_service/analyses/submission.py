"""Accepting an analysis: its files, its rows and its job, all or none."""

from collections.abc import Callable
from time import monotonic
from uuid import uuid4

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError

from gradepanel.bundles.bundle import Bundle
from gradepanel.errors import BundleError
from gradepanel_service.analyses import schemas
from gradepanel_service.analyses.tables import Analysis
from gradepanel_service.context import Service
from gradepanel_service.keys.tables import Account
from gradepanel_service.models.catalog import Catalog, UnknownModel
from gradepanel_service.monitoring import tallies
from gradepanel_service.problems import Problem, invalid, invalid_fields
from gradepanel_service.settings import MEGABYTE
from gradepanel_service.slides.form import StreamedForm
from gradepanel_service.slides.tables import Case, Slide

MAX_REGION_BYTES = 64 * MEGABYTE


async def submit_upload(service: Service, account: Account, request: Request) -> schemas.Analysis:
    checks: dict[str, Callable[[str], object]] = dict.fromkeys(schemas.Submission.model_fields, str)
    checks["model"] = lambda name: _bundle_for_slides(service.catalog, name)
    most = int(service.settings.max_upload_mb * MEGABYTE)
    began = monotonic()
    form = StreamedForm(service.store, checks, {"file": most, "region": min(most, MAX_REGION_BYTES)})
    try:
        await form.receive(request, service.settings.upload_silence_s, service.stopping)
        return await run_in_threadpool(_accept, service, account, form, monotonic() - began)
    finally:
        # Deleting gigabytes takes a while.
        await run_in_threadpool(form.close)


def _accept(service: Service, account: Account, form: StreamedForm, upload_s: float) -> schemas.Analysis:
    submission = _checked(service.catalog, form)
    file, region = form.files["file"], form.files.get("region")
    slide = Slide(
        sha256=file.sha256,
        extension=file.extension,
        size_bytes=file.size_bytes,
        given_mpp=submission.slide_mpp,
        region_sha256=region and region.sha256,
        region_extension=region and region.extension,
    )
    analysis = Analysis(
        id=str(uuid4()),
        account_number=account.number,
        case=Case(accession=submission.accession, slides=[slide]),
        model=submission.model,
        samples=submission.samples,
        panel=submission.panel,
        status="queued",
        flagged=True,
    )
    with service.database.transaction() as session:
        session.add(analysis)
        session.flush()
        service.queue.enqueue(session, analysis.id)
        tallies.add(session, tallies.STAGE_SECONDS.observation(upload_s, "upload"))
        # Last before the commit, so that no job is without its file and hardly ever a file without its job.
        for received in form.files.values():
            service.store.keep(received)
        return schemas.Analysis.of(analysis)


def _checked(catalog: Catalog, form: StreamedForm) -> schemas.Submission:
    if "file" not in form.files:
        raise invalid("file: Field required. With curl: -F file=@PATH.")
    try:
        submission = schemas.Submission.model_validate(form.fields)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from error
    bundle = _bundle_for_slides(catalog, submission.model)
    if view := schemas.view_request(submission.samples, submission.panel):
        try:
            bundle.check_view(view)
        except BundleError as error:
            raise invalid(str(error)) from error
    return submission


def _bundle_for_slides(catalog: Catalog, name: str) -> Bundle:
    try:
        bundle = catalog.get(name)
    except UnknownModel as error:
        raise Problem(422, "unknown_model", str(error)) from error
    except BundleError as error:
        raise Problem(503, "model_unavailable", str(error)) from error
    if bundle.manifest.recipe is None:
        detail = f"{name} was trained on another tool's bags and has no encoder, so it can't take slides."
        raise Problem(422, "model_takes_no_slides", detail)
    return bundle
