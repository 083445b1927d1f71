"""What any child may use, beside the time and memory that its topic allows."""

MAX_SCRATCH_BYTES = 64 * 2**20
MAX_SCRATCH_FILES = 2000
MAX_WRITTEN_BYTES = 2**30  # a deleted file that is still open takes room, and no listing shows it
MAX_OPEN_FILES = 64
MAX_THREADS = 256
