"""`python -m shardkit`."""

from .cli import main

raise SystemExit(main())
