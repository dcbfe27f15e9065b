"""The store's contract, on S3."""

import secrets

import pytest

from tests.cluster.conftest import bucket
from tests.pipeline.test_store import *  # noqa: F403


@pytest.fixture
def uri(services):
    return bucket(secrets.token_hex(4))
