"""Which files a child may open.

All is worked out beforehand, since in a new child each page that Python touches must first be copied.
"""

import os
import sys
from collections.abc import Iterable, Mapping

from py_landlock import (
    AccessFs,
    PathBeneathAttr,
    RulesetAttr,
    RulesetFd,
    add_rule,
    create_ruleset,
    get_abi_version,
    restrict_self,
)
from py_landlock.abi import get_supported_fs, get_supported_net, get_supported_scope

_SYSTEM = (
    *("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache"),
    *("/usr/share/zoneinfo", "/usr/share/fonts", "/etc/localtime", "/dev/urandom", "/dev/zero"),
    *("/proc/cpuinfo", "/proc/meminfo", "/proc/stat", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
)
_ABOUT_ITSELF = ("/proc/self/maps", "/proc/self/stat", "/proc/self/statm")  # for scikit-learn and psutil
_READ = AccessFs.READ_FILE | AccessFs.READ_DIR
_WRITE = AccessFs.WRITE_FILE | AccessFs.TRUNCATE
_MANAGE = AccessFs.MAKE_REG | AccessFs.MAKE_DIR | AccessFs.REMOVE_FILE | AccessFs.REMOVE_DIR | AccessFs.REFER


class Landlock:
    """Raises LandlockError where the kernel has none."""

    def __init__(self, readable: Iterable[str]) -> None:
        abi = get_abi_version()
        known = get_supported_fs(abi)
        self._handled = RulesetAttr(known, get_supported_net(abi), get_supported_scope(abi))
        paths = filter(os.path.exists, {*sys.path, os.path.join(sys.base_prefix, "lib"), *readable, *_SYSTEM})
        access = {
            os.path.realpath(path): _READ if os.path.isdir(path) else AccessFs.READ_FILE for path in paths
        }
        self._shared = _rules({**access, os.devnull: (AccessFs.READ_FILE | _WRITE) & known})
        self._own = {
            ".": (_READ | _WRITE | _MANAGE) & known,
            **dict.fromkeys(_ABOUT_ITSELF, AccessFs.READ_FILE),
        }
        self._read_only = self._ruleset(self._shared)

    def apply(self, has_folder: bool) -> None:
        """With `has_folder`, the current folder becomes the only writable one. It leaves descriptors open."""
        ruleset = self._ruleset(self._shared + _rules(self._own)) if has_folder else self._read_only
        restrict_self(ruleset, None)

    def _ruleset(self, rules: list[PathBeneathAttr]) -> RulesetFd:
        ruleset = create_ruleset(self._handled)
        for rule in rules:
            add_rule(ruleset, rule)
        return ruleset


def _rules(access: Mapping[str, int]) -> list[PathBeneathAttr]:
    return [PathBeneathAttr(may, os.open(path, os.O_PATH)) for path, may in access.items()]
