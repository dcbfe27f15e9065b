import contextlib
import os
import secrets
import socket
import subprocess
from pathlib import Path

import psutil
import pyarrow.fs
import pytest

from tests.helpers import ROOT, until

NETWORK = os.environ.get("ZSDA_TEST_NETWORK") or pytest.exit("start these tests with tests/cluster/run")
HOST, HEAD = f"{NETWORK}.1", f"{NETWORK}.2"
PASSWORD = "s3cret-" + secrets.token_hex(4)
DATABASE = f"postgresql+psycopg://zsda:{PASSWORD}@{HOST}/postgres"
os.environ |= {
    "AWS_EC2_METADATA_DISABLED": "true",
    "RAY_AUTH_MODE": "token",
    "RAY_AUTH_TOKEN": secrets.token_hex(32),
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "1",
    "RAY_worker_niceness": "0",
    "no_proxy": "*",
}


def bucket(prefix):
    return f"s3://zsda:{PASSWORD}@store/{prefix}?scheme=http&endpoint_override={HOST}:8333&region=us-east-1"


def answers(host, port):
    with contextlib.suppress(OSError), socket.create_connection((host, port), 1):
        return True


@pytest.fixture(scope="session")
def services(tmp_path_factory):
    script = subprocess.Popen(
        [Path(__file__).with_name("services"), HOST, tmp_path_factory.mktemp("services"), PASSWORD]
    )
    until(lambda: all(answers(HOST, port) for port in (8333, 5432, 5000)))
    pyarrow.fs.FileSystem.from_uri(bucket("") + "&allow_bucket_creation=true")[0].create_dir("store")
    yield
    script.terminate()


class Node:
    """A Ray node with its own network, processes and scratch disk. It sees neither the tests' files nor zsda."""

    def __init__(self, number, hidden, options):
        script = f"""
            read  # until the network is plugged in
            ip link set lo up; ip address add {NETWORK}.{number}/24 dev eth0; ip link set eth0 up
            for folder in /mnt /dev/shm "$@"; do mount -t tmpfs none "$folder"; done
            export HOME=/mnt TMPDIR=/mnt XDG_CACHE_HOME=/mnt/cache; cd; echo '{{}}' >ray_bootstrap_config.yaml
            ray start --block --node-ip-address={NETWORK}.{number} --object-store-memory=100000000 {options}
        """
        namespaces = ["unshare", "--net", "--mount", "--pid", "--fork", "--kill-child", "--mount-proc"]
        command = [*namespaces, "bash", "-ec", script, "_", hidden, ROOT / "zsda", ROOT / "tune"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE)
        until(psutil.Process(self.process.pid).children)
        plug = f"link add node{number} master lan up type veth peer name eth0 netns {self.process.pid}"
        subprocess.run(["ip", *plug.split()], check=True)
        self.process.stdin.write(b"\n")
        self.process.stdin.close()

    def trial_seconds(self):
        """The processor time of its trials."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        return sum(process.cpu_times().user for process in family if process.name().startswith("ray::Trial"))

    def kill(self):
        self.process.kill()
        self.process.wait()


@pytest.fixture(scope="session")
def add_worker(tmp_path_factory):
    """Starts a head, and gives a function that adds a worker to it."""
    hidden = tmp_path_factory.getbasetemp()
    nodes = [Node(2, hidden, f"--head --num-cpus=0 --dashboard-host={HEAD}")]
    until(lambda: answers(HEAD, 8265))

    def add():
        nodes.append(Node(len(nodes) + 2, hidden, f"--address={HEAD}:6379 --num-cpus=1"))
        return nodes[-1]

    yield add
    for node in nodes:
        node.kill()
