"""`build` and `report` name the limit that binds an operation."""

PROGRAM = """
from functools import reduce
from operator import mul
from isocore.lang import *

def looped(name, step):
    body = lambda xs: {"y": repeat(50, lambda state, _: step(state), xs)}
    return operation(name, xs=Elements(Fp, 1))(lambda xs: body([xs[0] + k for k in range(24)]))

OPERATIONS = [
    looped("sums", lambda xs: [a + b for a, b in zip(xs, xs[1:] + xs[:1])]),
    looped("squares", lambda xs: [x * x for x in xs]),
    looped("serial", lambda xs: [reduce(mul, xs), *xs[1:]]),
]
"""
LIMITS = {"sums": "issue slot", "squares": "multipliers", "serial": "latency"}
DESIGN = "p64.toml --protocol none --program mine.py --multipliers 1 --effort 0"


def test_each_limit_is_named(cli, tmp_path):
    (tmp_path / "mine.py").write_text(PROGRAM)
    operations = cli(f"build {DESIGN} -o out --json").json["operations"]
    assert {entry["name"]: entry["limit"] for entry in operations} == LIMITS
    printed = cli(f"build {DESIGN} -o out").out.splitlines()
    assert cli("report out -o page.html --counts none").status == 0
    rows = (tmp_path / "page.html").read_text().split("<tr")
    for name, limit in LIMITS.items():
        assert any(line.startswith(name + " ") and line.endswith(limit) for line in printed)
        assert any(f"<td>{name}</td>" in row and f"<td>{limit}</td>" in row for row in rows)
