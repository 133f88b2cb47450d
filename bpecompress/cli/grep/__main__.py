from bpecompress.cli.grep import main

raise SystemExit(main())
