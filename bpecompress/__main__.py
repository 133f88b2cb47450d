from bpecompress.cli.bpe import main

raise SystemExit(main())
