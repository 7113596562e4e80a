import httpx
import pytest
from fastapi.testclient import TestClient

import hemicycle
from hemicycle.web.app import create_app
from hemicycle.web.guard import OUR_EXTENSION, paired

ONE = {"texts": ["Die Steuern müssen sinken."]}
FIREFOX = "moz-extension://0b1d6c1e-7a52-4c3f-9d40-5e2f8a6b7c90"
GERMAN = {"Accept-Language": "fr-CH, de-DE;q=0.9, en;q=0.8"}


@pytest.fixture
def api(served):
    with httpx.Client(base_url=served, trust_env=False, timeout=60) as client:
        yield client


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "attacker.example"}, 403),
        ({"Host": "localhost.attacker.example:8000"}, 403),
        ({"Origin": "https://attacker.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "localhost:9", "Origin": "http://localhost:9"}, 200),
        ({"Host": "[::1]:9"}, 200),
        ({"Origin": OUR_EXTENSION}, 200),
        ({"Origin": f"{OUR_EXTENSION}a"}, 403),
        ({"Origin": "chrome-extension://abcdef"}, 403),
        ({"Origin": FIREFOX}, 403),
        ({"Sec-Fetch-Site": "none", "Sec-Fetch-Mode": "cors"}, 403),
        ({"Sec-Fetch-Site": "none", "Sec-Fetch-Mode": "navigate"}, 200),
        ({"Sec-Fetch-Site": "same-origin", "Sec-Fetch-Mode": "cors"}, 403),
        ({"Sec-Fetch-Site": "same-origin", "Referer": "http://localhost/"}, 200),
        ({"Sec-Fetch-Site": "cross-site", "Referer": "https://example.org/"}, 403),
    ],
)
def test_host_and_origin_are_checked(api, headers, status):
    assert api.post("/api/score", json=ONE, headers=headers).status_code == status


def test_another_address_needs_a_token(run):
    assert "HEMICYCLE_TOKEN" in run("serve", "--host", "0.0.0.0").err
    client = TestClient(create_app(hemicycle.load_model(), "secret", is_local=False))
    for token, status in ((None, 401), ("Bearer wrong", 401), ("Bearer secret", 200)):
        headers = {"Authorization": token} if token else {}
        assert client.post("/api/score", json=ONE, headers=headers).status_code == status


def test_a_refused_extension_is_told_how_to_pair(api, run):
    for headers, word in (({}, "not paired"), (GERMAN, "Erweiterung")):
        detail = api.post("/api/score", json=ONE, headers={"Origin": FIREFOX} | headers).json()
        assert word in detail["detail"]
        assert detail["detail"].endswith(f"hemicycle serve --extension {FIREFOX}")
    app = create_app(hemicycle.load_model(), extensions=paired(f"{FIREFOX}/"))
    client = TestClient(app, "http://localhost")
    for origin, status in ((FIREFOX, 200), (OUR_EXTENSION, 200), (f"{FIREFOX}0", 403)):
        assert client.post("/api/score", json=ONE, headers={"Origin": origin}).status_code == status
    assert "--extension takes" in run("serve", "--extension", "https://example.org").err


@pytest.mark.parametrize(
    ("body", "detail"),
    [
        (b"{}", "In der Anfrage fehlt 'texts'."),
        (b"{", "Die Anfrage ist kein gültiges JSON."),
        (b'{"texts": [1, 2]}', "Der Wert von 'texts' ist nicht erlaubt. Die Seite"),
        (b'{"texts": [], "x": 1}', "Die Anfrage darf kein Feld 'x' enthalten."),
        (b" " * 2_000_001, "Die Anfrage ist größer als die erlaubten 2 MB."),
    ],
    ids=["missing", "json", "value", "extra", "large"],
)
def test_a_bad_request_is_refused_in_the_readers_language(api, body, detail):
    headers = GERMAN | {"Content-Type": "application/json"}
    assert api.post("/api/score", content=body, headers=headers).json()["detail"].startswith(detail)
