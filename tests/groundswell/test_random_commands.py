"""After any sequence of commands, each stored result is what its record says, or is marked as out of date."""

import random
from contextlib import suppress

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import groundswell
from groundswell.analyses.inputs import WindowedData
from groundswell.analyses.registry import ANALYSES
from groundswell.analytics.settings import Window
from groundswell.api.runner import Runner

from campaigns import run_command
from samples import write

STEPS = 8
# Without these a sequence would seldom hold a result that another depends on.
OPENINGS = ("petitions recommend", "events sentiment", "events engagement")


def list_choices(files, as_of):
    """Return each command with the values that each of its options may take."""
    paragraphs = files.options["transcript"].read_text().splitlines()
    transcripts = [
        files.options["transcript"],
        write("shorter" + files.options["transcript"].suffix, "\n".join(paragraphs[:25])),
    ]
    window = {"as_of": [as_of], "seed": [1]}
    network = {"resolution": [0.5, 3], "edges": ["retweet"], **window}
    petitions = {"final": [True], "issues": [4], **window}
    return {
        "analyze": network,
        "export": network,
        "to_networkx": network,
        "churn": {"horizon": ["14d", "21d"], "label": ["drop"], **window},
        "engagement train": {"within": ["2d"], **window},
        "petitions score": petitions,
        "petitions recommend": {"top": [2], "blend": ["paper"], **petitions},
        "events detect": {"bin": ["2d"], **window},
        "events engagement": {"bin": ["1d"], **window},
        "events align": {"transcript": transcripts, "topics": [4], "seed": [1]},
        "events sentiment": {"transcript": transcripts, "labels": [files.options["labels"]], "topics": [5]},
        "run": {"no_predict": [True], "top": [4]},
    }


def recompute(name, records, loaded, files_by_name):
    """Compute a result afresh from its record and those of its inputs, and return the new store that holds it."""
    fresh = groundswell.open(no_db=True)
    fresh.load(loaded)
    store = fresh.session.store
    data = WindowedData(store.read_dataset(), Window(records[name].since, records[name].as_of))
    computed = {}
    stored_inputs = {used: records[used].settings for used in records[name].inputs}
    for each, recorded in (stored_inputs | records[name].unstored_inputs | {name: records[name].settings}).items():
        settings = {option: value for option, value in recorded.items() if value is not None}
        settings |= {option: files_by_name[settings[option]] for option in ANALYSES[each].files if option in settings}
        runner = Runner(store, data, settings)
        runner.computed = computed
        runner.compute(ANALYSES[each], keep_settings=False)
        runner.save(ANALYSES[each])
    return store


def read_comparable(store, layer, table):
    """Read a stored table in a fixed order. Community ids depend on history, so first members stand for them."""
    tables = store.read_tables(layer)
    frame = tables[table]
    if layer.name == "network":
        members = tables[layer.relationships[0]].group_by("target").agg(pl.col("source").min())
        column = {"users": "community", "members": "target", "communities": "id"}.get(table.table)
        if column:
            frame = frame.with_columns(pl.col(column).replace_strict(members["target"], members["source"]))
    values = frame.columns[1:]
    return frame.filter(pl.any_horizontal(pl.col(values).is_not_null())).sort(frame.columns[:2])


def check_results(opened, loaded, files_by_name, already_checked):
    store = opened.session.store
    records = store.read_records()
    for name, is_out_of_date in opened.results()[["analysis", "out_of_date"]].values:
        key = (
            records[name].version,
            records[name].computed_at,
            len(loaded),
            *(records[used].version for used in records[name].inputs),
        )
        if is_out_of_date or key in already_checked:
            continue
        already_checked.add(key)
        fresh = recompute(name, records, loaded, files_by_name)
        layer = ANALYSES[name].layer
        for table in layer.schemas:
            found = read_comparable(store, layer, table)
            assert_frame_equal(found, read_comparable(fresh, layer, table), check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize(("store", "seed"), [("memory", 0), ("memory", 1), ("graph", 2)])
def test_each_result_equals_a_fresh_computation_or_is_marked_out_of_date(request, campaign_files, store, seed):
    opened = request.getfixturevalue(store)
    chance = random.Random(seed)
    loaded = [campaign_files.write_tweets("first.jsonl", slice(2300)), *campaign_files.others]
    waiting = [campaign_files.write_tweets(f"{start}.jsonl", slice(start, start + 100)) for start in (2300, 2400)]
    opened.load(loaded)
    choices = list_choices(campaign_files, opened.session.store.read_dataset().tweets["created_at"].quantile(0.9))
    files = [*choices["events align"]["transcript"], campaign_files.options["labels"]]
    files_by_name = {file.name: file for file in files}
    checked = set()
    for path in [OPENINGS[seed], *chance.choices(list(choices), k=STEPS)]:
        if waiting and chance.random() < 0.2:
            loaded.append(waiting.pop(0))
            opened.load(loaded[-1])
        options = {name: chance.choice(values) for name, values in choices[path].items() if chance.random() < 0.4}
        print(path, options)
        with suppress(groundswell.NotEnoughDataError):
            run_command(opened, path, **options)
        check_results(opened, loaded, files_by_name, checked)
    assert len(checked) >= STEPS // 2

    # Marking everything as out of date would pass the checks above.
    not_predicted = opened.run().summary.get("not_predicted", {})
    results = opened.results()
    assert set(results["analysis"][results["out_of_date"]]) <= not_predicted.keys()
    check_results(opened, loaded, files_by_name, checked)
