import os

import hypothesis
import pytest

from curiosity_bt.agent.llm.http.adaptation import LEARNED
from support.model_server import ModelServer

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(hypothesis.HealthCheck),
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_model_from_outside(monkeypatch, tmp_path):
    """No test sees the developer's key, .env, proxy or locale, or writes into the checkout."""
    for name in list(os.environ):
        if name.startswith("OPENAI_") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    LEARNED.clear()  # A test's server may get the port of an earlier one.
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running
