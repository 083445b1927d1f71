"""What any child may use, beside the time and memory that its topic allows."""

import os

MAX_SCRATCH_BYTES = 64 * 2**20
MAX_SCRATCH_FILES = 2000
MAX_WRITTEN_BYTES = 2**30  # a deleted file that is still open takes room, and no listing shows it
MAX_OPEN_FILES = 64
MAX_THREADS = 256


def mapped_bytes() -> int:
    """The size of this process, from which a limit on memory is counted (Linux only)."""
    with open("/proc/self/statm", "rb", buffering=0) as sizes:
        return int(sizes.read(100).split()[0]) * os.sysconf("SC_PAGE_SIZE")
