import time

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from zsda.errors import InputError
from zsda.pipeline import locks
from zsda.pipeline.disk import Disk
from zsda.pipeline.serialize import decode, encode
from zsda.pipeline.store import DamagedError, Entry, Store

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text() | st.integers(), inner),
    max_leaves=10,
)


@pytest.fixture
def uri(tmp_path):
    """The cluster tests run this module again with a bucket."""
    return str(tmp_path / "a store")


def committed(store):
    entry = Entry("stage", "key", {}, *store.put({"word": "result"}), 1.0, {"score": 1.0}, {}, {})
    store.commit(entry)
    return entry


@given(st.dictionaries(st.text(), VALUES))
def test_json_values_come_back_as_they_were(result):
    assert decode(encode(result)) == result


def test_tensors_and_arrays_come_back_as_they_were():
    tensor = torch.arange(6.0).view(2, 3)
    back = decode(encode({"a": tensor, "view": tensor.T, "same": tensor, "array": np.arange(3)}))
    assert [back[name].tolist() for name in back] == [tensor.tolist(), tensor.T.tolist(), tensor.tolist(), [0, 1, 2]]


def test_an_object_is_refused_by_name():
    with pytest.raises(TypeError, match=r"result\['net'\] is a Linear"):
        encode({"net": torch.nn.Linear(1, 1)})


def test_a_committed_result_is_found_by_another_process(uri):
    entry = committed(Store(uri))
    assert Store(uri).entry(entry.address) == entry
    assert Store(uri).load(entry.digest) == {"word": "result"}


def test_changing_a_loaded_tensor_leaves_the_store_alone(uri):
    digest, _ = Store(uri).put({"zeros": torch.zeros(3)})
    Store(uri).load(digest)["zeros"].add_(1)
    assert not Store(uri).load(digest)["zeros"].any()


def test_a_changed_entry_is_a_miss(uri):
    store = Store(uri)
    name = f"entries/{(entry := committed(store)).address}.json"
    store.disk.write(name, store.disk.read(name).replace(b'"score": 1.0', b'"score": 9.0'))
    assert store.entry(entry.address) is None


def test_a_changed_blob_is_never_served(uri):
    store = Store(uri)
    name = f"blobs/{(entry := committed(store)).digest}.safetensors"
    store.disk.write(name, store.disk.read(name).replace(b"result", b"resulT"))
    with pytest.raises(DamagedError):
        store.load(entry.digest)
    assert store.entry(entry.address) is None


def test_a_newer_store_is_refused(uri):
    Disk(uri).write("format", b"99")
    with pytest.raises(InputError, match="newer zsda"):
        Store(uri)


@pytest.mark.parametrize("lock", [locks.attempt, locks.lease])
def test_a_lock_has_one_holder(uri, lock):
    with lock(Disk(uri), "key") as first, lock(Disk(uri), "key") as second:
        assert (first, second) == (True, False)
    with lock(Disk(uri), "key") as later:
        assert later


def test_a_dead_holder_loses_its_lease(uri):
    Disk(uri).write("locks/key/dead", b"claim")
    time.sleep(2.1)
    with locks.lease(Disk(uri), "key", seconds=1) as held:
        assert held
