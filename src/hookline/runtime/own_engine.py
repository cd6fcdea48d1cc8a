"""Answer a project's first call with the installation that it has brought. find_own_engine.sh starts this."""

import os
import sys

from hookline.runtime import engines, oneshot

if __name__ == "__main__":
    engines.use_as_own(os.getcwd())
    oneshot.main(sys.argv[1], sys.argv[2], "project")
