"""The local server's settings: it listens on loopback only, sends nothing out, and takes little disk space."""

import socket
from pathlib import Path

from groundswell.graph.files import write_text
from groundswell.graph.local.java import choose_memory_size

LOOPBACK = "127.0.0.1"

# docker-compose.yml repeats these; a test keeps the two alike.
PRIVACY = {
    # These call home or broadcast on the local network.
    "dbms.usage_report.enabled": "false",
    "client.allow_telemetry": "false",
    "server.bolt.telemetry.enabled": "false",
    "dbms.fleet_manager.enabled": "false",
    "server.fleet_discovery.enabled": "false",
    # LOAD CSV can read no file and fetch no URL.
    "dbms.security.allow_csv_import_from_file_urls": "false",
    "internal.dbms.cypher_ip_blocklist": "0.0.0.0/0,::/0",
}
_LOW_OVERHEAD = {
    # An empty database takes 2 MB, not 517 MB.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    # A stop takes 0.3 s, not 10 s.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
}
# A full disk tears the log's last transaction, which was never confirmed. By default Neo4j then never starts again.
_RECOVERY = {"internal.dbms.tx_log.fail_on_corrupted_log_files": "false"}


def find_free_port() -> int:
    """Return a loopback port that is free now. Another program may take it before it is used."""
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def _build_browser_policy(bolt_port: int) -> str:
    """Build the content security policy that stops Neo4j Browser's page from calling analytics and font hosts."""
    return (
        f"default-src 'self' data: blob: ws://{LOOPBACK}:{bolt_port}; "
        "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'"
    )


def write_config(home: Path, bolt_port: int, http_port: int | None = None) -> None:
    """Write the server's `neo4j.conf`.

    Args:
        home: The server's folder.
        bolt_port: The port for queries.
        http_port: The port for Neo4j Browser, or None to turn HTTP off.
    """
    settings = PRIVACY | _LOW_OVERHEAD | _RECOVERY
    settings |= {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.bolt.listen_address": f":{bolt_port}",
        "server.bolt.advertised_address": f":{bolt_port}",
        "server.http.enabled": str(http_port is not None).lower(),
        "server.memory.pagecache.size": choose_memory_size(0.125, max_megabytes=16384),
    }
    if http_port is not None:
        settings["server.http.listen_address"] = f":{http_port}"
        settings["dbms.security.http_static_content_security_policy_header"] = _build_browser_policy(bolt_port)
    write_text(home / "conf" / "neo4j.conf", "".join(f"{name}={value}\n" for name, value in settings.items()))
