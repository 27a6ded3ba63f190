"""Every child starts here, and then runs `main(parent, *arguments)` of the module that it was given."""

import os
import sys
from importlib import import_module

from gradepanel.children.parent import Parent

# The messages get descriptors of their own, out of reach of libraries that print.
parent = Parent(os.dup(0), os.dup(1))
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
import_module(sys.argv[1]).main(parent, *sys.argv[2:])
