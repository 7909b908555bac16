"""Starting, stopping, browsing and emptying the database."""

from typing import Any

from groundswell.api.session import Session
from groundswell.graph.local.config import LOOPBACK
from groundswell.graph.local.server import USERNAME, bolt_uri
from groundswell.graph.local.warmup import install
from groundswell.graph.progress import stage


def start(session: Session) -> dict[str, Any]:
    server = session.database.local("db start")
    session.finish_forgetting()
    session.database.connect()
    server.hold()
    return status(session)


def stop(session: Session) -> dict[str, Any]:
    server = session.database.local("db stop")
    if server.home.exists():
        session.database.close()
        server.process.hold_marker.unlink(missing_ok=True)
        server.process.stop_if_unneeded()
    return status(session)


def status(session: Session, show_password: bool = False) -> dict[str, Any]:
    server = session.database.server
    if server is None:
        address = session.database.connect().address
        found = {"running": True, "local": False, "uri": address.uri, "username": address.username}
        return found | ({"password": address.password} if show_password else {})
    running = server.process.find()
    found = {"running": running is not None, "local": True, "uri": running and bolt_uri(running), "username": USERNAME}
    found |= {
        "workspace": str(session.workspace.path),
        "held": running is not None and server.process.hold_marker.exists(),
    }
    if running and running.http_port:
        found["browser"] = (
            f"http://{LOOPBACK}:{running.http_port}/browser/?dbms=bolt://{USERNAME}@{LOOPBACK}:{running.bolt_port}"
        )
    return found | ({"password": server.password} if show_password else {})


def browse(session: Session) -> dict[str, Any]:
    from groundswell.graph.neo.search import ensure_text_index

    server = session.database.local("db browse")
    install()
    session.finish_forgetting()
    with session.workspace.exclusive():
        if (running := server.process.find()) and running.http_port is None:
            session.database.disconnect()
            with server.stopped():
                server.process.hold_marker.unlink(missing_ok=True)
        server.start(browser=True)
        ensure_text_index(session.database.connect())
    return start(session)


def reset(session: Session) -> dict[str, Any]:
    from groundswell.graph.neo.removal import remove_ours

    with session.workspace.exclusive(), stage("reset", "Deleting"):
        removed = 0 if session.database.is_uninitialised() else remove_ours(session.database)
        session.drop_copies()
        (session.workspace.path / "neo4j" / "importing.json").unlink(missing_ok=True)
    return {"removed_nodes": removed}
