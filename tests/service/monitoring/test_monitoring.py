import re

import pytest


def test_probes_need_no_key_and_readiness_names_the_device(site):
    anonymous = {"Authorization": ""}
    assert site.client.get("/healthz", headers=anonymous).status_code == 200
    assert (
        site.client.get("/readyz", headers=anonymous).json().items()
        >= {"device": "cpu", "workers": 1}.items()
    )


@pytest.mark.only("sqlite")
def test_metrics_need_a_key_that_can_do_nothing_else_and_name_no_case_or_grade(site, slide):
    site.post(slide)
    assert site.client.get("/metrics", headers={"Authorization": ""}).status_code == 401
    assert site.client.post("/v1/models/ldm/stop", headers=site.scrape_key()).status_code == 403
    assert not re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-|GG\d", site.scrape())


def test_metrics_follow_the_work(site, slide):
    def readings():
        return [
            site.metric("gradepanel_http_requests_total", route="/v1/analyses/{id}", status="200"),
            site.metric("gradepanel_analyses_total", model="second"),
            site.metric("gradepanel_stage_seconds_count", stage="verdict"),
            site.metric("gradepanel_entropy_nats_bucket", model="second", le="+Inf"),
            site.metric("gradepanel_entropy_nats_sum", model="second"),
            site.metric("gradepanel_flags_total", model="second"),
        ]

    before = readings()
    verdict = site.get(site.post(slide, "second").json())["verdict"]
    rise = [after - earlier for after, earlier in zip(readings(), before, strict=True)]
    assert rise == pytest.approx([1, 1, 1, 1, verdict["entropy"], len(verdict["reasons"])])


@pytest.mark.parametrize(
    ("method", "path", "status"), [("GET", "/v1/nowhere", 404), ("PUT", "/v1/models", 405)]
)
@pytest.mark.only("sqlite")
def test_the_frameworks_own_errors_are_problem_documents(site, method, path, status):
    response = site.client.request(method, path)
    assert response.headers["Content-Type"] == "application/problem+json"
    assert response.status_code == response.json()["status"] == status


@pytest.mark.only("sqlite")
def test_a_service_without_models_is_alive_but_not_ready(site):
    away = site.models.rename(site.folder / "away")
    try:
        assert site.client.get("/healthz").status_code == 200
        assert site.client.get("/readyz").json().items() >= {"status": 503, "code": "no_model"}.items()
    finally:
        away.rename(site.models)
