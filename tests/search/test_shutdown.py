import subprocess
import sys

GARBAGE_IN_A_THREAD = """
import gc, threading, time
from zsda_tune import ray_session

def drop(cycles):
    while cycles:
        cycles.pop()
        [[] for _ in range(2000)]  # starts the collector
        time.sleep(0.0005)

with ray_session.session(None):
    import ray

    gc.freeze()
    gc.set_threshold(100, 1, 1)
    gc.disable()
    cycles = [[ray.put(0)] for _ in range(3000)]
    for cycle in cycles:
        cycle.append(cycle)
    gc.enable()
    (thread := threading.Thread(target=drop, args=[cycles])).start()
thread.join()
print(gc.isenabled())
"""


def test_garbage_that_another_thread_frees_does_not_end_the_process():
    done = subprocess.run([sys.executable, "-c", GARBAGE_IN_A_THREAD], capture_output=True, text=True, timeout=120)
    assert (done.returncode, done.stdout) == (0, "True\n"), done.stderr
