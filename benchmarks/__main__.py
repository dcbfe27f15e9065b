"""Reruns every speed benchmark. Keep the machine idle meanwhile."""

import subprocess
import sys

for name, *options in (["step"], ["sweeps"], ["samplers", "--live"], ["scale"], ["commands"]):
    print(f"## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *options], check=True)
