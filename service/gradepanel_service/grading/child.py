"""The grading child's entry point: it answers orders until its worker goes away."""

import gc
import logging
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from gradepanel.errors import DeviceError
from gradepanel_service.grading.case_grader import CaseGrader, Report
from gradepanel_service.grading.messages import Failure, Graded, Order, Ready
from gradepanel_service.infra.children import depend_on_the_parent, give_way_to_requests
from gradepanel_service.infra.logs import log_to_stderr

log = logging.getLogger("gradepanel_service.grading.child")


def main(descriptor: str, device: Any, models: str) -> None:
    depend_on_the_parent()
    give_way_to_requests()
    log_to_stderr()
    with Connection(int(descriptor)) as worker, suppress(EOFError, ConnectionError):
        try:
            bench = CaseGrader(device, Path(models))
        except DeviceError as error:
            worker.send_bytes(
                Failure(code="device_unavailable", message=str(error)).model_dump_json().encode()
            )
            return
        gc.freeze()
        worker.send_bytes(Ready(device=bench.device).model_dump_json().encode())
        while True:
            order = Order.model_validate_json(worker.recv_bytes())
            result = _answer(bench, order, lambda step: worker.send_bytes(step.model_dump_json().encode()))
            worker.send_bytes(result.model_dump_json().encode())


def _answer(bench: CaseGrader, order: Order, report: Report) -> Graded | Failure:
    try:
        return bench.grade(order, report)
    except MemoryError:
        return Failure(code="out_of_memory", message="The machine ran out of memory.")
    except Exception:
        log.exception("Grading failed")
        return Failure(code="internal_error", message="Grading failed. The service's log has the cause.")


if __name__ == "__main__":
    main(*sys.argv[1:])
