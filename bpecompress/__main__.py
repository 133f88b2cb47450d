import sys

# `python -m` searches the working directory first, where a file to be compressed could pass for a
# standard module.
if not sys.flags.safe_path:
    sys.path.append(sys.path.pop(0))

from bpecompress.cli.bpe import main

raise SystemExit(main())
