"""Reruns every speed benchmark. Keep the machine idle meanwhile."""

import subprocess
import sys

for name in ("step", "sweeps", "samplers", "scale", "commands"):
    print(f"## {name}", flush=True)
    subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
