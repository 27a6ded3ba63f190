import pytest
from tests.support.service import eventually

from gradepanel.errors import GradepanelError


@pytest.mark.only("postgresql")
def test_the_command_prints_a_working_key_alone_and_keeps_only_its_hash(site):
    (key,) = site.run("keys", "create", "night shift", "--role", "ops").stdout.splitlines()
    assert site.client.get("/v1/models", headers={"Authorization": f"Bearer {key}"}).status_code == 200
    assert "night shift" in site.dump()
    assert key not in site.dump()


@pytest.mark.only("sqlite")
def test_a_blank_name_is_refused(site):
    with pytest.raises(GradepanelError, match="name"):
        site.key(" ", "lis")


@pytest.mark.parametrize("authorization", ["", "Bearer", "Bearer gp_wrong", "Basic YTpi"])
@pytest.mark.only("sqlite")
def test_every_route_of_the_api_needs_a_key(site, authorization):
    paths = site.client.get("/openapi.json").json()["paths"]
    routes = [(method, path) for path in paths if path.startswith("/v1") for method in paths[path]]
    assert len(routes) >= 4
    for method, path in routes:
        response = site.client.request(method, path, headers={"Authorization": authorization})
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")


def test_who_sees_an_analysis(site, slide):
    analysis = site.post(slide, headers=site.key("north", "lis")).json()

    def seen_by(name, role):
        key = site.key(name, role)
        listed = site.client.get("/v1/analyses", headers=key).json().get("items", [])
        answer = site.client.get(f"/v1/analyses/{analysis['id']}", headers=key)
        return answer.status_code, analysis["id"] in [each["id"] for each in listed]

    assert seen_by("north", "lis") == seen_by("ada", "pathologist") == seen_by("root", "admin") == (200, True)
    assert seen_by("south", "lis") == (404, False)
    assert seen_by("north", "ops") == (403, False)


@pytest.mark.only("sqlite")
def test_an_ops_key_cant_submit(site, slide):
    assert site.post(slide, headers=site.key("monitor", "ops")).json()["code"] == "forbidden"


def test_a_revoked_key_is_refused_and_its_account_keeps_its_analyses(site, lis, slide):
    analysis = lis.upload(slide).json()
    (line,) = [line for line in site.invoke("keys", "list").splitlines() if line.endswith(lis.name)]
    assert "until 20" in line
    site.invoke("keys", "revoke", line.split()[0])
    assert "revoked" in lis.read(analysis)["detail"]
    lis.headers = site.key(lis.name, "lis")
    assert lis.read(analysis) == analysis


def test_a_key_expires(site, admin):
    made = admin("POST", "/v1/keys", json={"name": "visitor", "role": "ops", "days": 1e-7}).json()
    key = {"Authorization": f"Bearer {made['key']}"}
    eventually(lambda: "expired" in site.client.get("/v1/models", headers=key).json().get("detail", ""))
    (listed,) = [each for each in admin.get("/v1/keys")["items"] if each["id"] == made["id"]]
    assert listed["state"] == "expired"
    assert "key" not in listed
