"""Starting, stopping, browsing and emptying the database."""

from typing import Any

from groundswell.analyses.registry import LAYERS
from groundswell.api.recovery import recover
from groundswell.api.session import Session
from groundswell.graph.local.config import LOOPBACK
from groundswell.graph.local.server import USERNAME, bolt_uri
from groundswell.graph.progress import stage
lazy from groundswell.graph.neo.resetting import remove_ours
lazy from groundswell.graph.neo.search import ensure_text_index


def start(session: Session) -> dict[str, Any]:
    """Start the local server, and hold it until `stop`."""
    server = session.database.local("db start")
    recover(session)
    session.database.connect()
    server.hold()
    return get_status(session)


def stop(session: Session) -> dict[str, Any]:
    """Let go of the local server, which stops once no other command uses it."""
    server = session.database.local("db stop")
    if server.home.exists():
        session.database.close()
        server.process.hold_marker.unlink(missing_ok=True)
        server.process.keep_idle_for(0)
        server.process.stop_if_unneeded()
    return get_status(session)


def get_status(session: Session, show_password: bool = False) -> dict[str, Any]:
    """Say whether the server is running, and where."""
    server = session.database.server
    if server is None:
        address = session.database.connect().address
        status = {"running": True, "local": False, "uri": address.uri, "username": address.username}
        return status | {"password": address.password} if show_password else status
    running = server.process.find()
    status = {
        "running": running is not None,
        "local": True,
        "uri": running and bolt_uri(running),
        "username": USERNAME,
        "workspace": str(session.workspace.path),
        "held": running is not None and server.process.hold_marker.exists(),
    }
    if running and running.http_port:
        login = f"bolt://{USERNAME}@{LOOPBACK}:{running.bolt_port}"
        status["browser"] = f"http://{LOOPBACK}:{running.http_port}/browser/?dbms={login}"
    return status | {"password": server.password} if show_password else status


def browse(session: Session) -> dict[str, Any]:
    """Start the local server with Neo4j Browser, restarting it if it runs without."""
    server = session.database.local("db browse")
    recover(session)
    with session.workspace.exclusive():
        running = server.process.find()
        if running and running.http_port is None:
            session.database.disconnect()
            with server.stopped():
                server.process.hold_marker.unlink(missing_ok=True)
        server.start(browser=True)
        ensure_text_index(session.database.connect())
    return start(session)


def reset(session: Session) -> dict[str, Any]:
    """Delete all that Groundswell stored, and nothing that a user added."""
    with session.workspace.exclusive(), stage("reset", "Deleting"):
        session.notes.staged_loads.unlink(missing_ok=True)
        removed = 0 if session.database.is_uninitialised() else remove_ours(session.neo4j_store, LAYERS)
        session.delete_derived_files()
        if session.database.server:
            session.workspace.empty("staged")
    return {"removed_nodes": removed}
