"""Keep files so that what many of them hold, such as the lesson and the setup cell, is stored once.

A notebook is cut after each JSON key, and any other file at each blank line. Long parts go into the table
`pieces`, once each, and the rest stays with the file. Nothing is parsed, so any bytes come back unchanged.
"""

from hashlib import sha256

from grader.gradebook.database import Database, encode

_SHORTEST_PIECE = 256  # bytes; a shorter one costs as much to look up as to keep
_MAX_CUTS = 20_000  # what follows the last stays with the file
_OPENING = 64  # bytes by which a shared piece is looked up in memory
_REMEMBERED, _LONGEST_REMEMBERED = 200, 1_000_000  # pieces, and bytes
_WAITING = 32  # new files that wait in memory: the next thing is to fetch each, for grading


def store(db: Database, content: bytes) -> str:
    """Keep a file, and give the digest by which `fetch` finds it."""
    digest = sha256(content).hexdigest()
    if not db.rows("SELECT 1 FROM files WHERE digest = ?", digest):
        db.rows("INSERT INTO files VALUES (?, ?, ?)", digest, *split(db, content))
        if len(db.new_files) < _WAITING and len(content) <= _LONGEST_REMEMBERED:
            db.new_files[digest] = content
    return digest


def fetch(db: Database, digest: str) -> bytes:
    if digest in db.new_files:
        return db.new_files.pop(digest)
    rest = db.one(bytes, "SELECT content FROM files WHERE digest = ?", digest)
    layout = db.one(str, "SELECT pieces FROM files WHERE digest = ?", digest)
    places = db.decode(layout, list[tuple[int, int]])
    query = "SELECT id, content FROM pieces WHERE id IN (SELECT value FROM json_each(?))"
    pieces = dict(db.select(tuple[int, bytes], query, encode([id for _, id in places])))
    parts, start = [], 0
    for offset, id in places:
        parts += [rest[start:offset], pieces.get(id, b"")]
        start = offset
    content = b"".join([*parts, rest[start:]])
    if sha256(content).hexdigest() != digest:
        raise db.damaged("a stored file is not the one that was handed in")
    return content


def split(db: Database, content: bytes) -> tuple[bytes, str]:
    """Keep a file's pieces. Gives the rest of the file, and where in that each piece belongs."""
    cut = b'":' if b"}" in content[-8:] else b"\n\r\n" if b"\r\n" in content[:1000] else b"\n\n"
    rest, layout = bytearray(), []
    start = copied = 0
    for _ in range(_MAX_CUTS):
        if (near := content.rfind(cut, start + 1, start + _SHORTEST_PIECE)) >= 0:
            start = near
            continue
        if len(content) - start < _SHORTEST_PIECE:
            break
        piece, id = db.shared_pieces.get(content[start : start + _OPENING], (b"", 0))
        if not id or not content.startswith(piece, start):
            piece = content[start : _next_cut(content, cut, start)]
            id = _piece_id(db, piece)
        rest += content[copied:start]
        layout.append((len(rest), id))
        start = copied = start + len(piece)
    return bytes(rest) + content[copied:], encode(layout)


def _next_cut(content: bytes, cut: bytes, start: int) -> int:
    """One byte is found many times faster than two, and a plot's base64 has no ":" or newline to stop at."""
    earliest = content.find(cut[-1:], start + len(cut)) - len(cut)
    end = content.find(cut, max(earliest, start + 1))
    return len(content) if end < 0 else end


def _piece_id(db: Database, piece: bytes) -> int:
    digest = sha256(piece).digest()
    known = db.rows("SELECT id FROM pieces WHERE digest = ?", digest)
    if not known:
        return db.insert("pieces", digest=digest, content=piece)
    if len(db.shared_pieces) < _REMEMBERED and len(piece) <= _LONGEST_REMEMBERED:
        db.shared_pieces[piece[:_OPENING]] = piece, known[0][0]  # next time, it need not be cut or hashed
    return int(known[0][0])
