"""The methods of `Groundswell.db`. Each imports its work only when called, so that importing this is quick."""

from pathlib import Path
from typing import Any

from groundswell.api.session import Session
lazy from groundswell.api.administration import browse, get_status, reset, start, stop
lazy from groundswell.api.backups import back_up, restore


class DatabaseMethods:
    """The workspace's own Neo4j."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def start(self) -> dict[str, Any]:
        """Start the server and keep it running until `db stop`.

        Returns:
            The same as `status`.

        Example:
            >>> g.db.start()["held"]
            True
        """
        return start(self.session)

    def status(self, *, show_password: bool = False) -> dict[str, Any]:
        """Say whether the server is running, and where.

        Args:
            show_password: Add the password.

        Returns:
            `running`, `local`, `uri` and `username`; for the local server also `workspace` and `held`.

        Example:
            >>> g.db.status()["username"]
            'neo4j'
        """
        return get_status(self.session, show_password)

    def browse(self) -> dict[str, Any]:
        """Start the server with Neo4j Browser, set up so that its page calls nobody.

        Returns:
            The same as `status`, with the page's address as `browser`.

        Example:
            >>> g.db.browse()["browser"].startswith("http://127.0.0.1:")
            True
        """
        return browse(self.session)

    def stop(self) -> dict[str, Any]:
        """Stop the server, as soon as no other command is using it.

        Returns:
            The same as `status`.

        Example:
            >>> g.db.stop()["running"]
            False
        """
        return stop(self.session)

    def backup(self, file: str | Path | None = None) -> dict[str, Any]:
        """Save the whole database, the models and the keys in one file.

        Args:
            file: A file that doesn't exist yet. Default: groundswell-backup-DATE.zip.

        Returns:
            The file's name as `backup`, and its size as `bytes`.

        Example:
            >>> g.db.backup("before.zip")["backup"]
            'before.zip'
        """
        return back_up(self.session, file)

    def restore(self, file: str | Path) -> dict[str, Any]:
        """Replace the database by a backup.

        Args:
            file: A file that `backup` wrote.

        Returns:
            The file's name as `restored`, and as `forgotten_again` how many forgotten users it held. If it has
            another pseudonym key, `former_pseudonym_key` is the file in which the workspace's own is kept.

        Example:
            >>> g.db.restore("before.zip")["restored"]
            'before.zip'
        """
        return restore(self.session, file)

    def reset(self) -> dict[str, Any]:
        """Take back every load, and delete all results and models. What you added with Cypher stays.

        Returns:
            The number of `removed_nodes`.

        Example:
            >>> g.db.reset()["removed_nodes"] > 0
            True
        """
        return reset(self.session)
