import sys

from fedq_core.cli import main

sys.exit(main())
