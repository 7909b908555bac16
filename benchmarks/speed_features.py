"""Times every feature through the command, Python and HTTP, on campaigns of a seed and shape used nowhere else."""

import sys
from collections import defaultdict
from functools import partial
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import groundswell
from groundswell.synthetic.campaign import generate_campaign
from groundswell.synthetic.files import write_campaign, write_option_files

from harness import Row, clear_folder, start_service, time_command, timed

SEED = 4242
POSTS_PER_USER = 12
SIZES = (2000, 100_000)
INTERFACES = ("command", "Python", "HTTP")
DRAFT = "Otters are back! #Wildlife"
METHODS_WITHOUT_OPTIONS = (
    "analyze",
    "export",
    "report",
    "churn",
    "engagement.train",
    "engagement.explain",
    "petitions.score",
    "petitions.recommend",
    "events.detect",
    "events.engagement",
)

# Seconds by feature, and then by interface.
Times = dict[str, dict[str, float]]


class Route(NamedTuple):
    """An HTTP request to time.

    Attributes:
        path: The route, with `{user}` for a user's id.
        body: What to POST, or None for a GET.
        repeats: How many times to send it. The best time counts.
    """

    path: str
    body: Any = None
    repeats: int = 3


# A route that has a method's name shares that method's row.
ROUTES = {
    "a user's features": Route("/users/{user}"),
    "closest ties": Route("/users/{user}/ties"),
    "churn": Route("/users/{user}/churn"),
    "petitions.recommend": Route("/users/{user}/recommendations"),
    "communities": Route("/communities"),
    "events.detect": Route("/events"),
    "query": Route("/queries/influencers"),
    "engagement.score": Route("/score", {"text": DRAFT}),
    "report": Route("/report", repeats=1),
}


def _list_methods(option_files: dict[str, Path], out: Path) -> dict[str, dict[str, Any]]:
    """Return the options for each method. With a space for the dot, a method's name is its command's."""
    return {method: {"out": out} for method in METHODS_WITHOUT_OPTIONS} | {
        "engagement.score": {"text": DRAFT},
        "events.align": {"transcript": option_files["transcript"], "out": out},
        "events.sentiment": option_files | {"out": out},
    }


def _time_method(
    opened: groundswell.Groundswell, workspace: Path, method: str, options: dict[str, Any]
) -> dict[str, float]:
    arguments = method.split(".")
    for name, value in options.items():
        arguments += [f"--{name}", value]
    return {
        "command": time_command(*arguments, "--workspace", workspace),
        "Python": timed(partial(attrgetter(method)(opened), **options)).seconds,
    }


def _time_routes(workspace: Path, user_id: str) -> dict[str, float]:
    seconds = {}
    post_ids = count(1)
    with start_service(workspace) as client:
        for name, route in ROUTES.items():
            send = partial(client.request, route.path.format(user=user_id), route.body)
            seconds[name] = timed(send, route.repeats).seconds

        def add_post() -> None:
            client.request("/posts", [{"id": str(next(post_ids)), "user_id": user_id, "text": DRAFT}])

        seconds["add one post"] = timed(add_post, repeats=2).seconds
    return seconds


def _time_features(scratch: Path, size: int) -> Times:
    folder = clear_folder(scratch, "features")
    folder.mkdir()
    campaign = generate_campaign(size, SEED, posts_per_user=POSTS_PER_USER)
    files = write_campaign(campaign, folder, "v2")
    option_files = write_option_files(campaign, folder)
    workspace = folder / "workspace"
    in_workspace = ("--workspace", workspace)

    times: Times = defaultdict(dict)
    times["load"]["command"] = time_command("load", *files, *in_workspace)
    with groundswell.open(folder / "other") as other:
        times["load"]["Python"] = timed(lambda: other.load(files)).seconds

    with groundswell.open(workspace) as opened:
        # This starts the server, which runs until the block ends.
        opened.query("RETURN 1")
        for method, options in _list_methods(option_files, folder / "out").items():
            times[method] = _time_method(opened, workspace, method, options)
            print(size, method, times[method], file=sys.stderr, flush=True)
        times["query"]["command"] = time_command("query", "influencers", *in_workspace)
        times["query"]["Python"] = timed(lambda: opened.query("influencers")).seconds
        user_id = opened.query("at_risk")["id"][0]
        for name, seconds in _time_routes(workspace, user_id).items():
            times[name]["HTTP"] = seconds

    backup = folder / "backup.zip"
    times["db backup"]["command"] = time_command("db", "backup", backup, *in_workspace)
    times["db restore"]["command"] = time_command("db", "restore", backup, "--yes", *in_workspace)
    times["forget"]["command"] = time_command("forget", user_id, "--yes", *in_workspace)
    return times


def _format_seconds(seconds: float) -> str:
    return f"{seconds:.1f}" if seconds >= 1 else f"{seconds:.2g}"


def measure(scratch: Path, _tweets: int) -> list[Row]:
    """Return a row for each feature, whose cells give its time at each of the sizes.

    Args:
        scratch: A folder for campaigns and workspaces.
        _tweets: Unused, since the sizes are fixed.
    """
    times_by_size = [_time_features(scratch, size) for size in SIZES]
    rows = []
    for feature in times_by_size[0]:
        row = {"Feature": feature.replace(".", " ")}
        for interface in INTERFACES:
            measured = [times[feature][interface] for times in times_by_size if interface in times[feature]]
            row[f"{interface}, s"] = " / ".join(map(_format_seconds, measured))
        rows.append(row)
    return rows
