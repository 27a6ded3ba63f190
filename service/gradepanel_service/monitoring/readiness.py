"""Whether a slide that is posted now would be graded."""

from typing import Literal

from pydantic import BaseModel, Field

from gradepanel_service.context import Service
from gradepanel_service.jobs.heartbeat import roll_call
from gradepanel_service.models.serving import on_offer
from gradepanel_service.problems import Problem
from gradepanel_service.slides.room import require_room_on_disk


class Readiness(BaseModel):
    status: Literal["ready"] = "ready"
    device: Literal["cuda", "cpu", "mixed"] = Field(description="What the live workers grade on")
    workers: int
    models: int
    damaged_models: int = Field(description="/v1/models says what is wrong with each")


def check_readiness(service: Service) -> Readiness:
    require_room_on_disk(service.settings)
    live, _ = roll_call(service.database, service.settings.worker_silence_s)
    if not live:
        raise Problem(503, "no_worker", "No worker is alive. Start one with `gradepanel worker`.")
    usable, damaged = on_offer(service.database, service.catalog)
    if not any(bundle.manifest.recipe for bundle in usable):
        raise Problem(503, "no_model", "No model can take slides. Put a bundle in the models folder.")
    devices = {worker.device.partition(":")[0] for worker in live}
    return Readiness(
        device=devices.pop() if len(devices) == 1 else "mixed",
        workers=len(live),
        models=len(usable),
        damaged_models=len(damaged),
    )
