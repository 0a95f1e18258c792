"""Print the installed version of each package named."""

import sys
from importlib.metadata import version

for name in sys.argv[1:]:
    print(name, version(name))
