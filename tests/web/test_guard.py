import httpx
import pytest
from fastapi.testclient import TestClient

import hemicycle
from hemicycle.web.app import create_app

ONE = {"texts": ["Die Steuern müssen sinken."]}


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
        ({"Origin": "chrome-extension://abcdef"}, 200),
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
