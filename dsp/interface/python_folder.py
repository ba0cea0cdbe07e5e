"""Prints the folder for a module that is installed under the prefix given."""

import site
import sys
import sysconfig

prefix = sys.argv[1].rstrip("/")
searched = [folder for folder in site.getsitepackages() if folder.startswith(f"{prefix}/lib")]
print(searched[0] if searched else sysconfig.get_path("purelib", "posix_prefix", {"base": prefix}))
