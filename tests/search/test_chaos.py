from benchmarks.chaos import Chaos


def test_kills_lose_nothing(tmp_path):
    counts = Chaos(tmp_path, seed=1).run(kills=6)
    killed = {name: counts.pop(name) for name in list(counts) if name.startswith("killed")}
    assert len(killed) == 4 and counts.pop("trials") > 3  # workers, and drivers by each of three signals
    assert not any(counts.values()), (counts, (tmp_path / "output").read_text()[-3000:])
