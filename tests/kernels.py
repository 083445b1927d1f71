"""Run a command as if on another kernel, or as another user: `[*without("landlock"), "grader", ...]`."""

import errno
import os
import sys

CALLS = {
    "landlock": ["landlock_create_ruleset", "landlock_add_rule", "landlock_restrict_self"],
    "seccomp": ["seccomp"],
}
SET_SECCOMP = 22


def without(*features):
    """A command prefix under which the kernel denies having these features."""
    return [sys.executable, __file__, ",".join(features)]


def as_ordinary_user():
    """A command prefix. Under root, it gives a user without privileges who still owns root's files."""
    return ["unshare", "--user", "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []


if __name__ == "__main__":
    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for feature in sys.argv[1].split(","):
        for call in CALLS[feature]:
            rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), call)
        if feature == "seccomp":
            rules.add_rule(
                pyseccomp.ERRNO(errno.EINVAL), "prctl", pyseccomp.Arg(0, pyseccomp.EQ, SET_SECCOMP)
            )
    rules.load()
    os.execvp(sys.argv[2], sys.argv[2:])
