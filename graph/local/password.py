"""The file from which a new server takes its first password. Neo4j's own tool for this takes seconds to start."""

import hashlib
import secrets
from pathlib import Path

from groundswell.graph.files import write_text

_ITERATIONS = 1024


def write_initial_password(path: Path, username: str, password: str) -> None:
    """Write what `neo4j-admin dbms set-initial-password` writes: a salted SHA-256, taken over and over.

    Args:
        path: The server's `auth.ini`.
        username: The account.
        password: Its password.
    """
    salt = secrets.token_bytes(32)
    digest = salt + password.encode()
    for _ in range(_ITERATIONS):
        digest = hashlib.sha256(digest).digest()
    write_text(path, f"{username}:SHA-256,{digest.hex()},{salt.hex()},{_ITERATIONS}:\n", private=True)
