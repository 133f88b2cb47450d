"""Fuzzes one target: `python -m tests.slow.fuzz TARGET SECONDS`. See scripts/fuzz."""

import sys
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["bpecompress"], enable_loader_override=False):
    from bpecompress.reference.table_codes import shipped_table
    from tests.slow.fuzz_targets import TARGETS

if len(sys.argv) == 1:
    print(*TARGETS)
    sys.exit()
name, seconds = sys.argv[1:]
function, seeds = TARGETS[name]
shipped_table(1)  # Reading it in instrumented Python could pass for an input that hangs.
corpus = Path("corpus", name)
corpus.mkdir(parents=True, exist_ok=True)
for number, seed in enumerate(seeds):
    (corpus / f"seed-{number}").write_bytes(seed)
limits = [f"-max_total_time={seconds}", "-timeout=20", "-max_len=6000", "-rss_limit_mb=4000"]
atheris.Setup([sys.argv[0], str(corpus), f"-artifact_prefix={name}-", *limits], function)
atheris.Fuzz()
