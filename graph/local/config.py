"""The local server's settings: loopback only, silent to the outside, small on disk."""

import socket
from pathlib import Path

from groundswell.graph.files import write_text
from groundswell.graph.local.java import memory_share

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
FRUGALITY = {
    # An empty database takes 2 MB, not 517 MB.
    "db.tx_log.preallocate": "false",
    "db.tx_log.rotation.retention_policy": "keep_none",
    # A stop takes 0.3 s, not 10 s.
    "internal.dbms.bolt.netty_server_shutdown_quiet_period_duration": "0s",
}
# A full disk tears the log's last transaction, which was never confirmed. By default Neo4j then never starts again.
RECOVERY = {"internal.dbms.tx_log.fail_on_corrupted_log_files": "false"}


def find_free_port() -> int:
    with socket.create_server((LOOPBACK, 0)) as probe:
        return probe.getsockname()[1]


def browser_policy(bolt_port: int) -> str:
    """Neo4j Browser's page calls analytics and font hosts unless this forbids it."""
    return (
        f"default-src 'self' data: blob: ws://{LOOPBACK}:{bolt_port}; "
        "script-src 'self' 'unsafe-inline' 'unsafe-eval' blob:; style-src 'self' 'unsafe-inline'"
    )


def write_config(home: Path, bolt_port: int, http_port: int | None = None) -> None:
    settings = PRIVACY | FRUGALITY | RECOVERY
    settings |= {
        "server.default_listen_address": LOOPBACK,
        "server.default_advertised_address": LOOPBACK,
        "server.bolt.listen_address": f":{bolt_port}",
        "server.bolt.advertised_address": f":{bolt_port}",
        "server.http.enabled": str(http_port is not None).lower(),
        "server.memory.pagecache.size": memory_share(0.125, 16384),
    }
    if http_port is not None:
        settings["server.http.listen_address"] = f":{http_port}"
        settings["dbms.security.http_static_content_security_policy_header"] = browser_policy(bolt_port)
    write_text(home / "conf" / "neo4j.conf", "".join(f"{name}={value}\n" for name, value in settings.items()))
