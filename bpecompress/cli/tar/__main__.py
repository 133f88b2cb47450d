from bpecompress.cli.tar import main

raise SystemExit(main())
