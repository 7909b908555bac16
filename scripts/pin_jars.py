"""Print the coordinates and SHA-256 sums of the jars that Maven artifacts need at run time. Needs Maven.

python scripts/pin_jars.py org.neo4j:neo4j:2026.08.1 > graph/local/jars/2026.08.1.txt
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

POM = """<project><modelVersion>4.0.0</modelVersion>
<groupId>pin</groupId><artifactId>pin</artifactId><version>1</version>
<dependencies>{}</dependencies></project>"""
DEPENDENCY = "<dependency><groupId>{}</groupId><artifactId>{}</artifactId><version>{}</version></dependency>"
# A line of the output of `mvn dependency:list`.
LISTED_JAR = re.compile(
    r"\s*(?P<group>[^:\s]+):(?P<artifact>[^:]+):jar:(?:(?P<classifier>[^:]+):)?(?P<version>[^:]+)"
    r":(?:compile|runtime):(?P<path>.+?\.jar)"
)


def resolve_dependencies(coordinates: list[str]) -> str:
    """Have Maven download artifacts and all that they need at run time, and return its list of the files.

    Args:
        coordinates: `group:artifact:version` for each artifact.
    """
    dependencies = "".join(DEPENDENCY.format(*coordinate.split(":")) for coordinate in coordinates)
    options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", "-DoutputFile=list"]
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "pom.xml").write_text(POM.format(dependencies))
        subprocess.run(["mvn", "-q", "dependency:list", *options], cwd=scratch, stdout=sys.stderr, check=True)
        return Path(scratch, "list").read_text()


def format_pins(listing: str) -> list[str]:
    """Return `group:artifact:version:classifier checksum` for each jar in Maven's list, in sorted order."""
    pins = []
    for group, artifact, classifier, version, path in LISTED_JAR.findall(listing):
        checksum = hashlib.sha256(Path(path).read_bytes()).hexdigest()
        pins.append(f"{group}:{artifact}:{version}:{classifier} {checksum}")
    return sorted(pins)


if __name__ == "__main__":
    print("\n".join(format_pins(resolve_dependencies(sys.argv[1:]))))
