"""Write the coordinates and SHA-256 sums of a Maven artifact's runtime closure. Needs Maven.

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
LISTED = re.compile(r"\s*([^:\s]+):([^:]+):jar:(?:([^:]+):)?([^:]+):(?:compile|runtime):(.+?\.jar)")


def closure(coordinates: list[str]) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        dependencies = "".join(DEPENDENCY.format(*each.split(":")) for each in coordinates)
        Path(scratch, "pom.xml").write_text(POM.format(dependencies))
        options = ["-DincludeScope=runtime", "-DoutputAbsoluteArtifactFilename", "-DoutputFile=list"]
        subprocess.run(["mvn", "-q", "dependency:list", *options], cwd=scratch, stdout=sys.stderr, check=True)
        listed = LISTED.findall(Path(scratch, "list").read_text())
    return sorted(
        f"{group}:{artifact}:{version}:{classifier} {hashlib.sha256(Path(jar).read_bytes()).hexdigest()}"
        for group, artifact, classifier, version, jar in listed
    )


if __name__ == "__main__":
    print("\n".join(closure(sys.argv[1:])))
