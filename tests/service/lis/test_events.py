import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta
from threading import Event

import pytest
from sqlalchemy import select, update
from standardwebhooks import Webhook, WebhookVerificationError
from tests.support.receiver import receiving
from tests.support.service import Site, eventually, refusal

from gradepanel_service.cases.events import write_event
from gradepanel_service.infra.database import defer
from gradepanel_service.infra.settings import Settings
from gradepanel_service.infra.tables.accounts import Account
from gradepanel_service.infra.tables.base import now
from gradepanel_service.infra.tables.events import Delivery
from gradepanel_service.lis.webhooks.sender import WebhookSender, claim_next
from gradepanel_service.web.reference.examples import ANALYSIS


def write(session, name, subject):
    account = session.scalars(select(Account.number).filter_by(name=name)).one()
    write_event(session, account, "analysis.done", subject, ANALYSIS.summary())


def emit(site, name, *subjects):
    with site.database.writing() as session:
        for subject in subjects:
            write(session, name, subject)


def register(admin, lis, receiver):
    return admin("POST", "/v1/webhooks", json={"account": lis.name, "url": receiver.url}).json()


def state(admin, hook):
    (found,) = [each for each in admin.get("/v1/webhooks")["items"] if each["id"] == hook["id"]]
    return found


def test_the_feed_gives_an_accounts_own_events_in_order_and_its_cursor_waits_at_the_end(site, lis, slide):
    assert lis.get("/v1/events") == {"items": [], "next_cursor": None, "more": False}
    analysis = lis.upload(slide, accession="F").json()
    first = lis.get("/v1/events", limit=1)
    rest = lis.get("/v1/events", cursor=first["next_cursor"])
    assert [event["type"] for event in first["items"] + rest["items"]] == ["analysis.queued", "analysis.done"]
    assert (first["more"], rest["more"]) == (True, False)
    assert rest["items"][0]["data"].items() <= analysis.items()
    assert rest["items"][0]["data"]["grade"] == analysis["verdict"]["grade"]
    assert lis.get("/v1/events", cursor=rest["next_cursor"]) == rest | {"items": []}
    assert site.client.get("/v1/events", params={"cursor": rest["next_cursor"]}).status_code == 422


def test_an_event_rolls_back_with_its_cause(site, lis):
    with suppress(InterruptedError), site.database.writing() as session:
        write(session, lis.name, "dropped")
        raise InterruptedError
    assert lis.events() == []


def test_a_cursor_does_not_pass_an_event_whose_transaction_is_still_open(site, lis):
    def once_it_is_numbered(slow):
        slow.flush()
        quick = pool.submit(emit, site, lis.name, "quick")
        time.sleep(0.3)
        assert not quick.done()
        assert lis.events() == []

    with ThreadPoolExecutor() as pool, site.database.writing() as slow:
        write(slow, lis.name, "slow")
        defer(slow, once_it_is_numbered)
    assert [event["subject_id"] for event in lis.events()] == ["slow", "quick"]


def test_webhooks_are_signed_and_are_the_feeds_events(site, lis, admin, slide):
    with receiving() as receiver:
        secret = site.invoke("webhooks", "add", lis.name, receiver.url).strip()
        site.post(slide)
        lis.upload(slide, "lenient", accession="Ü", expected_cases=1)
        eventually(lambda: len(receiver.requests) >= 3)
        (line,) = [line for line in site.invoke("webhooks", "list").splitlines() if lis.name in line]
        site.invoke("webhooks", "remove", line.split()[0])
    assert [Webhook(secret).verify(body, headers) for _, headers, body in receiver.requests] == lis.events()
    _, headers, body = receiver.requests[0]
    assert headers["webhook-id"] == lis.events()[0]["id"]
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(body.replace(b"queued", b"failed"), headers)
    assert secret not in admin("GET", "/v1/audit").text + line + site.server.log


def test_only_2xx_is_success_and_a_given_up_event_can_be_sent_again(site, lis, admin):
    with receiving(iter([500, 307, 404, 200]).__next__) as receiver:
        hook = register(admin, lis, receiver)
        emit(site, lis.name, "stubborn")
        eventually(lambda: state(admin, hook)["given_up"])
        assert (len(receiver.requests), state(admin, hook)["last_outcome"]) == (3, "404")
        site.invoke("webhooks", "retry", hook["id"])
        eventually(lambda: state(admin, hook)["last_outcome"] == "200")
    assert state(admin, hook).items() >= {"pending": 0, "given_up": 0}.items()
    assert {(path, headers["webhook-id"]) for path, headers, _ in receiver.requests} == {
        ("/hook", lis.events()[0]["id"])
    }
    assert admin("DELETE", f"/v1/webhooks/{hook['id']}").status_code == 204


def test_an_endpoint_that_hangs_holds_up_no_other(site, lis, admin):
    released = Event()
    with receiving(lambda: released.wait(90) and 204) as hanging, receiving() as prompt:
        hooks = [register(admin, lis, receiver) for receiver in (hanging, prompt)]
        emit(site, lis.name, "a", "b", "c")
        eventually(lambda: len(prompt.requests) == 3 and hanging.requests)
        assert len(hanging.requests) == 1
        for hook in hooks:
            admin("DELETE", f"/v1/webhooks/{hook['id']}")
        released.set()


def test_several_senders_share_the_events_and_a_dead_ones_claim_lapses(tmp_path, database_url):
    with Site(tmp_path, database_url=database_url) as site, receiving() as receiver:
        site.invoke("webhooks", "add", "lab", receiver.url)
        emit(site, "lab", *(subjects := [f"{number:02}" for number in range(12)]))
        abandoned = claim_next(site.database, 1)
        couriers = [WebhookSender(site.database, [60], Event()) for _ in range(3)]

        def delivered(count):
            for courier in couriers:
                courier.dispatch()
            return len(receiver.requests) >= count

        eventually(lambda: delivered(11))
        assert sorted(event["subject_id"] for event in receiver.events) == subjects[1:]
        with site.database.writing() as session:
            session.execute(
                update(Delivery).filter_by(event_number=abandoned.event_number).values(due_at=now())
            )
        eventually(lambda: delivered(12))
        assert receiver.events[-1]["id"] == abandoned.event.id


def test_retries_span_days_by_default():
    assert timedelta(seconds=sum(Settings().webhook_retry_s)) > timedelta(days=4)


def test_an_endpoint_needs_a_lis_account_and_a_plain_http_url(lis, admin):
    with receiving() as receiver:
        for account, url in (
            ("nobody", receiver.url),
            (lis.name, receiver.url.replace("http", "ftp")),
            (lis.name, receiver.url.replace("//", "//user:word@")),
        ):
            answer = admin("POST", "/v1/webhooks", json={"account": account, "url": url})
            assert refusal(answer) == (422, "invalid_request")
