import asyncio

import pytest

from gradepanel_service.intake.submissions import pacing

SUBMISSION = {"method": "POST", "path": "/submit"}


def started_together(requests, then=lambda scope: None):
    """How many of the requests start while none of them ends."""
    started = []

    async def never_answer(scope, *_):
        started.append(scope)
        then(scope)
        await asyncio.Event().wait()

    async def send_all():
        app = pacing.PaceSubmissions(never_answer, "/submit")
        tasks = [asyncio.create_task(app(dict(scope), None, None)) for scope in requests]
        for _ in range(100):
            await asyncio.sleep(0)
        assert not any(task.done() for task in tasks)
        return len(started)

    return asyncio.run(send_all())


@pytest.mark.parametrize(
    ("head_start_s", "then", "started"),
    [(600, lambda scope: None, 1), (600, pacing.let_next_start, 3), (0, lambda scope: None, 3)],
    ids=["busy", "accepted and waiting", "slow to upload"],
)
def test_a_submission_holds_up_the_next_only_while_it_is_being_accepted(
    monkeypatch, head_start_s, then, started
):
    monkeypatch.setattr(pacing, "HEAD_START_S", head_start_s)
    assert started_together([SUBMISSION] * 3, then) == started


def test_no_other_request_waits_for_a_submission(monkeypatch):
    monkeypatch.setattr(pacing, "HEAD_START_S", 600)
    assert started_together([SUBMISSION, SUBMISSION | {"method": "GET"}, SUBMISSION | {"path": "/sign"}]) == 3
