"""Submitting one slide in the request itself."""

from collections.abc import Mapping
from functools import partial
from time import monotonic

from fastapi import Request
from fastapi.concurrency import run_in_threadpool
from pydantic import ValidationError

from gradepanel_service.cases.analyses import schemas
from gradepanel_service.infra.context import Context
from gradepanel_service.infra.disk_space import require_room_on_disk
from gradepanel_service.infra.problems import invalid, invalid_fields
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.intake.submissions.idempotency import Attempt
from gradepanel_service.intake.submissions.multipart import StreamedForm
from gradepanel_service.intake.submissions.schemas import Form
from gradepanel_service.intake.submissions.service import (
    MAX_REGION_BYTES,
    Received,
    ReceivedSlide,
    accept,
    require_room_in_queue,
)
from gradepanel_service.registry.deployments import bundle_for_slides


async def submit_form(
    context: Context, caller: Account, attempt: Attempt, request: Request
) -> schemas.Analysis:
    def before_file(fields: Mapping[str, str]) -> None:
        with context.database.reading() as session:
            # A repeat gets its first answer, whatever has become of the queue and the model.
            if attempt.is_repeat(session):
                return
            require_room_in_queue(context, session, fields.get("priority"))
        if "model" in fields:
            bundle_for_slides(context.database, context.catalog, fields["model"])

    most, began = context.settings.max_upload_bytes, monotonic()
    limits = {"file": most, "region": min(most, MAX_REGION_BYTES)}
    form = StreamedForm(
        context.store, Form.model_fields, limits, before_file, partial(require_room_on_disk, context.settings)
    )
    try:
        await form.receive(request, context.settings.upload_silence_s, context.stopping)
        return await run_in_threadpool(accept, context, caller, attempt, _received(form, monotonic() - began))
    finally:
        # Deleting gigabytes takes a while.
        await run_in_threadpool(form.close)


def _received(form: StreamedForm, seconds: float) -> Received:
    if "file" not in form.files:
        raise invalid("file: Field required. With curl: -F file=@PATH.")
    try:
        fields = Form.model_validate(form.fields)
    except ValidationError as error:
        raise invalid_fields(error.errors()) from error
    request = (
        fields.model_dump(exclude_defaults=True),
        {name: file.sha256 for name, file in form.files.items()},
    )
    slide = ReceivedSlide(fields, form.files["file"], form.files.get("region"))
    return Received(fields, [slide], request, seconds)
