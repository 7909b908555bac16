"""Finishing or undoing what a killed command left half done. Every command does this before it reads the graph."""

from groundswell.api.session import Session


def recover(session: Session) -> None:
    """Put back any result that was half replaced, and finish any `forget` that was cut short."""
    if session.no_db:
        return
    # While another command holds the workspace, the journals are its own.
    if session.notes.list_journals() and not session.workspace.is_busy():
        session.neo4j_store.undo_interrupted()
    if session.forgetting_marker.exists():
        from groundswell.api.forgetting import finish_forgetting

        finish_forgetting(session)
