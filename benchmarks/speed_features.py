"""Every feature through the command, Python and HTTP, on campaigns of a seed and shape that are used nowhere else."""

import sys
from collections import defaultdict
from functools import partial
from itertools import count
from operator import attrgetter

import groundswell
from groundswell.synthetic.campaign import generate_campaign
from groundswell.synthetic.files import write_campaign, write_option_files

from harness import command, fresh, serving, timed

SEED, POSTS_PER_USER, SIZES = 4242, 12, (2000, 100_000)
DRAFT = "Otters are back! #Wildlife"
ROUTES = {
    "a user's features": ("/users/{}",),
    "closest ties": ("/users/{}/ties",),
    "churn": ("/users/{}/churn",),
    "petitions.recommend": ("/users/{}/recommendations",),
    "communities": ("/communities",),
    "events.detect": ("/events",),
    "query": ("/queries/influencers",),
    "engagement.score": ("/score", {"text": DRAFT}),
    "report": ("/report",),
}


def verbs(option_files):
    """Each verb with its options."""
    plain = ("analyze", "export", "report", "churn", "engagement.train", "engagement.explain", "petitions.score")
    return {verb: {} for verb in (*plain, "petitions.recommend", "events.detect", "events.engagement")} | {
        "engagement.score": {"text": DRAFT},
        "events.align": {"transcript": option_files["transcript"]},
        "events.sentiment": option_files,
    }


def measure_size(scratch, size):
    """Seconds by feature and interface."""
    folder, seconds = fresh(scratch, "features"), defaultdict(dict)
    folder.mkdir()
    campaign, workspace = generate_campaign(size, SEED, posts_per_user=POSTS_PER_USER), folder / "workspace"
    files, option_files = write_campaign(campaign, folder, "v2"), write_option_files(campaign, folder)
    here = ("--workspace", workspace)
    seconds["load"]["command"] = timed(lambda: command("load", *files, *here))[0]
    with groundswell.open(folder / "other") as other:
        seconds["load"]["Python"] = timed(lambda: other.load(files))[0]
    with groundswell.open(workspace) as opened:
        opened.query("RETURN 1")
        for verb, options in verbs(option_files).items():
            given = options if "text" in options else options | {"out": folder / "out"}
            flags = [part for name, value in given.items() for part in (f"--{name}", value)]
            seconds[verb]["command"] = timed(partial(command, *verb.split("."), *flags, *here))[0]
            seconds[verb]["Python"] = timed(partial(attrgetter(verb)(opened), **given))[0]
            print(size, verb, seconds[verb], file=sys.stderr, flush=True)
        seconds["query"]["command"] = timed(lambda: command("query", "influencers", *here))[0]
        seconds["query"]["Python"] = timed(lambda: opened.query("influencers"))[0]
        user, numbers = opened.query("at_risk")["id"][0], count(1)
        with serving(workspace) as ask:
            for name, (path, *body) in ROUTES.items():
                seconds[name]["HTTP"] = timed(partial(ask, path.format(user), *body), 1 if name == "report" else 3)[0]
            seconds["add one post"]["HTTP"] = timed(
                lambda: ask("/posts", [{"id": str(next(numbers)), "user_id": user, "text": DRAFT}]), 2
            )[0]
    backup = folder / "backup.zip"
    for name, arguments in (("db backup", [backup]), ("db restore", [backup, "--yes"]), ("forget", [user, "--yes"])):
        seconds[name]["command"] = timed(partial(command, *name.split(), *arguments, *here))[0]
    return seconds


def measure(scratch, _):
    small, large = (measure_size(scratch, size) for size in SIZES)

    def cell(name, interface):
        both = [side[name][interface] for side in (small, large) if interface in side[name]]
        return " / ".join(f"{each:.1f}" if each >= 1 else f"{each:.2g}" for each in both)

    return [
        {"Feature": name.replace(".", " ")} | {f"{each}, s": cell(name, each) for each in ("command", "Python", "HTTP")}
        for name in large
    ]
