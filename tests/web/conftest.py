import httpx
import pytest


@pytest.fixture(scope="module")
def api(served):
    with httpx.Client(base_url=f"{served}/api", trust_env=False, timeout=100) as client:
        yield client
