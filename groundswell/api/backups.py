"""One file that holds the whole local database, with the models, the pseudonym key and the list of the forgotten."""

import zipfile
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from groundswell.api.forgetting import forget_again
from groundswell.api.recovery import recover
from groundswell.api.session import Session
from groundswell.graph import forgotten
from groundswell.graph.database import Database
from groundswell.graph.errors import DatabaseError, InputError, NotEnoughDataError, UsageError, describe_newer_format
from groundswell.graph.files import write_atomically, write_text
from groundswell.graph.local.java import run_admin
from groundswell.graph.local.server import DATABASE, LocalServer
from groundswell.graph.neo.meta import ERASURE, FORMAT_VERSION, read_meta
from groundswell.graph.progress import log, stage
from groundswell.graph.workspace import Workspace

# The names of the files in a backup.
_DUMP = f"{DATABASE}.dump"
_FORMAT = "format"
_KEY = "secrets/pseudonym-key"
_FORGOTTEN = f"secrets/{forgotten.FILE_NAME}"


def back_up(session: Session, file: str | Path | None) -> dict[str, Any]:
    """Write a backup to a new file, and return its name and size."""
    server = session.database.local("db backup")
    workspace = session.workspace
    path = Path(file or f"groundswell-backup-{datetime.now(UTC):%Y%m%d-%H%M%S}.zip").expanduser()
    if path.exists():
        raise UsageError(f"{path} exists. Name a new file.")
    with workspace.exclusive(), stage("backup", "Backing up"):
        # This also starts the server: a store that a kill left open can't be dumped until that has recovered it.
        recover(session)
        if not server.exists:
            raise NotEnoughDataError(f"{workspace.path} has no database to back up.")
        session.database.disconnect()
        with (
            server.stopped(),
            server.spare() as spare,
            write_atomically(path, private=True) as scratch,
            zipfile.ZipFile(scratch, "w") as archive,
        ):
            run_admin(server.home, "database", "dump", DATABASE, f"--to-path={spare.workspace.path}")
            archive.writestr(_FORMAT, str(FORMAT_VERSION))
            archive.write(spare.workspace.path / _DUMP, _DUMP)
            for kept in [
                *workspace.path.glob("models/*.npz"),
                *workspace.path.glob(_KEY),
                *workspace.path.glob(_FORGOTTEN),
            ]:
                archive.write(kept, kept.relative_to(workspace.path).as_posix())
        workspace.record_backup(path)
    return {"backup": str(path), "bytes": path.stat().st_size}


def restore(session: Session, file: str | Path) -> dict[str, Any]:
    """Replace the database by a backup, which is loaded beside it and takes its place only when it has opened."""
    server = session.database.local("db restore")
    workspace = session.workspace
    path = Path(file).expanduser()
    if not path.is_file():
        raise InputError(f"{path}: no such file.")
    if server.exists:
        server.require_sole_use()
    with workspace.exclusive(), stage("restore", "Restoring"), server.spare() as spare:
        kept = _unpack(path, spare)
        with closing(Database(spare.workspace, None)) as trial:
            erasure = read_meta(trial.connect()).get(ERASURE)
        # People stay forgotten whether that was done here or where the backup was made.
        listed = forgotten.Forgotten(workspace)
        listed.include(kept.pop(_FORGOTTEN, b"{}").decode())
        listed.save()
        former_key = _keep_former_key(workspace, kept.get(_KEY))
        session.database.disconnect()
        with server.stopped():
            session.notes.mark_forgetting()
            session.notes.drop_versions()
            session.notes.staged_loads.unlink(missing_ok=True)
            server.take_store_of(spare)
        session.delete_derived_files()
        workspace.empty("staged")
        session.notes.follow_erasure(erasure)
        for name, content in kept.items():
            with write_atomically(workspace.folder(Path(name).parent.name) / Path(name).name, private=True) as scratch:
                scratch.write_bytes(content)
    return {"restored": str(path), "forgotten_again": forget_again(session), "former_pseudonym_key": former_key}


def _keep_former_key(workspace: Workspace, new_key: bytes | None) -> str | None:
    """Copy the workspace's pseudonym key if a backup is about to replace it by another, and return the copy's path."""
    path = workspace.path / _KEY
    if new_key is None or not path.exists() or path.read_bytes() == new_key:
        return None
    copy = path.with_name(f"{path.name}-until-{datetime.now(UTC):%Y%m%d-%H%M%S}")
    write_text(copy, path.read_text(), private=True)
    log.warning(
        "The backup has another pseudonym key, so pseudonyms will match its exports and not this workspace's earlier "
        "ones. To keep those instead, move %s to %s.",
        copy,
        path,
    )
    return str(copy)


def _unpack(path: Path, spare: LocalServer) -> dict[str, bytes]:
    """Load the backup's database into the spare server, and return its other files."""
    try:
        with zipfile.ZipFile(path) as archive:
            version = int(archive.read(_FORMAT))
            if version > FORMAT_VERSION:
                raise DatabaseError(describe_newer_format(path, version, FORMAT_VERSION))
            archive.extract(_DUMP, spare.workspace.path)
            names = [
                name for name in archive.namelist() if name in (_KEY, _FORGOTTEN) or Path(name).parent == Path("models")
            ]
            kept = {name: archive.read(name) for name in names}
    except (zipfile.BadZipFile, KeyError, ValueError) as error:
        raise InputError(
            f"{path} is damaged, or is no backup made by `groundswell db backup`. Nothing was changed."
        ) from error
    with spare.stopped():
        run_admin(spare.home, "database", "load", DATABASE, f"--from-path={spare.workspace.path}")
    return kept
