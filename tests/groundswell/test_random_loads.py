"""After any sequence of loads, replacements, unloads and edits, the graph is the remaining loads plus the edits."""

import random
from collections import Counter
from pathlib import Path

import pytest

import groundswell
from groundswell.graph import model

from dumps import fetch, read_stored
from samples import write

USERS = [str(number) for number in range(1, 7)]
PROPERTIES = ("followers", "location", "team", "note", "text", "favorites")
TIES = (model.POSTS, model.FOLLOWS, model.INTERACTED, model.MENTIONS, model.TAGS)
NODES = (model.USER, model.TWEET, model.HASHTAG)


def draw_row(kind, chance):
    """Return a line of a table. A post's id settles its author and time, so that a new text is a correction."""
    pick = chance.choice
    if kind == "users":
        return f"{pick(USERS)},{pick(['', 1, 2])},{pick(['', 'York', 'Leeds'])},{pick(['', 'red', 'blue'])}"
    if kind == "posts":
        number = chance.randrange(4)
        return f"10{number},{USERS[number]},2024-01-0{number + 1},say #{pick('abc')} @{pick('xyz')},{pick(['', 1, 2])}"
    ends = ",".join(chance.sample(USERS, 2))
    return ends if kind == "follows" else f"{ends},{pick(['', '2024-01-01'])}"


HEADERS = {
    "users": "user_id,followers_count,location,team",
    "posts": "id,user_id,created_at,text,like_count",
    "follows": "follower,followed",
    "edges": "source,target,date",
}


class Expectation:
    """What the graph should hold, kept by plain rules: the remaining commands, and the edits that were made."""

    def __init__(self):
        self.commands = []
        self.values = {}
        self.own_users = set()
        self.own_ties = set()
        self.deleted_users = set()
        self.deleted_ties = Counter()

    def drop(self, is_dropped):
        self.commands = [[load for load in command if not is_dropped(load)] for command in self.commands]

    def build(self):
        """Return a new store's data after the remaining commands, from copies of what the files then held."""
        fresh = groundswell.open(no_db=True)
        for command in filter(None, self.commands):
            fresh.load([write(f"copies/{number}.csv", content) for number, _, content in command])
        return fresh.session.store.read_dataset()

    def describe_graph(self, dataset):
        """Return the nodes' values and the ties that a build has once the edits are made on it."""
        nodes, ties = describe(dataset)
        # A deletion lasts for as long as some load has the thing.
        self.deleted_ties &= ties
        self.deleted_users &= {key for label, key in nodes if label == "User"}
        ties -= self.deleted_ties
        ties |= Counter(self.own_ties)
        connected = {end for _, source, target, _ in ties for end in (source, target)}
        for user in self.deleted_users - connected:
            del nodes["User", user]
        for user in self.own_users:
            nodes.setdefault(("User", user), {})
        for (user, name), value in self.values.items():
            nodes["User", user][name] = value
        return nodes, ties


def describe(dataset):
    nodes = {
        (node.label, row[node.key]): {name: row[name] for name in PROPERTIES if row.get(name) is not None}
        for node in NODES
        for row in dataset[node].to_dicts()
    }
    rows = [(rel.type, row) for rel in TIES for row in dataset[rel].to_dicts()]
    return nodes, Counter((kind, row["source"], row["target"], row.get("at") is not None) for kind, row in rows)


def describe_neo4j(opened):
    rows = fetch(opened, "MATCH (n:User|Tweet|Hashtag) RETURN labels(n)[0], coalesce(n.id, n.name), properties(n)")
    nodes = {(label, key): {name: values[name] for name in PROPERTIES if name in values} for label, key, values in rows}
    assert len(nodes) == len(rows)
    ties = fetch(
        opened,
        "MATCH (a)-[r]->(b) WHERE type(r) IN $types RETURN type(r), a.id, coalesce(b.id, b.name), r.at IS NOT NULL",
        types=[rel.type for rel in TIES],
    )
    return nodes, Counter(map(tuple, ties))


class Sequence:
    """Makes random changes to a store, and the same ones to an `Expectation`."""

    def __init__(self, opened, seed):
        self.opened = opened
        self.chance = random.Random(seed)
        self.expected = Expectation()
        self.files = 0
        self.loads = 0
        self.contents = set()

    def list_loads(self):
        return [load for command in self.expected.commands for load in command]

    def draw_content(self, kind, start=None):
        """Return a table that hasn't been seen before, which may go on from an earlier one."""
        while True:
            rows = "".join(draw_row(kind, self.chance) + "\n" for _ in range(self.chance.randint(1, 4)))
            content = (start or HEADERS[kind] + "\n") + rows
            if content not in self.contents:
                self.contents.add(content)
                return content

    def load(self, contents, **options):
        self.opened.load([write(path, content) for path, content in contents.items()], **options)
        self.expected.commands.append([(self.loads + place, *file) for place, file in enumerate(contents.items(), 1)])
        self.loads += len(contents)

    def load_new_files(self):
        contents = {}
        for kind in self.chance.choices(list(HEADERS), k=self.chance.randint(1, 2)):
            self.files += 1
            contents[f"{kind}/{self.files}.csv"] = self.draw_content(kind)
        self.load(contents)

    def load_grown_file(self):
        number, path, content = load = self.chance.choice(self.list_loads())
        grown = self.draw_content(Path(path).parent.name, content)
        self.opened.load(write(path, grown))
        command = next(command for command in self.expected.commands if load in command)
        command[command.index(load)] = (number, path, grown)

    def replace_file(self):
        _, path, _ = self.chance.choice(self.list_loads())
        self.expected.drop(lambda load: load[1] == path)
        self.load({path: self.draw_content(Path(path).parent.name)}, replace=True)

    def unload(self):
        number, path, _ = self.chance.choice(self.list_loads())
        self.opened.unload(self.chance.choice([number, path]))
        self.expected.drop(lambda load: load[0] == number)

    def analyse(self):
        self.opened.analyze()

    def edit(self, nodes, ties):
        """Make one edit with Cypher, in a graph that holds these nodes and ties."""
        expected = self.expected
        user, other = self.chance.sample(USERS, 2)
        name, value = self.chance.choice([("followers", 2), ("location", "York"), ("team", "red"), ("note", "mine")])
        kind = self.chance.choice(["set", "set", "follow", "delete"])
        follow = ("FOLLOWS", user, other, False)
        if {user, other} & expected.deleted_users:
            return
        if kind == "set" and nodes.get(("User", user), {}).get(name) != value:
            self.opened.query(f"MERGE (u:User {{id: $id}}) SET u.{name} = $value", id=user, value=value, write=True)
            expected.values[user, name] = value
            expected.own_users.add(user)
        elif kind == "follow" and follow not in ties and follow not in expected.deleted_ties:
            cypher = "MERGE (a:User {id: $a}) MERGE (b:User {id: $b}) CREATE (a)-[:FOLLOWS]->(b)"
            self.opened.query(cypher, a=user, b=other, write=True)
            expected.own_ties.add(follow)
            expected.own_users |= {user, other}
        elif kind == "delete" and ("User", user) in nodes and user not in expected.own_users:
            self.opened.query("MATCH (u:User {id: $id}) DETACH DELETE u", id=user, write=True)
            expected.deleted_users.add(user)
            expected.deleted_ties += Counter({tie: count for tie, count in ties.items() if user in tie[1:3]})

    def change_loads(self):
        steps = [self.load_new_files]
        if self.list_loads():
            steps += [self.load_new_files, self.load_grown_file, self.replace_file, self.unload, self.unload]
        step = self.chance.choice(steps)
        print(step.__name__)
        step()


@pytest.mark.parametrize("seed", range(2))
def test_without_a_database(memory, seed):
    sequence = Sequence(memory, seed)
    for _ in range(10):
        sequence.change_loads()
        assert memory.session.store.read_dataset() == sequence.expected.build()
        assert memory.loads()["number"].tolist() == [number for number, _, _ in sequence.list_loads()]


@pytest.mark.parametrize("seed", range(2))
def test_in_neo4j_with_edits_and_analyses(graph, seed):
    sequence = Sequence(graph, seed)
    for _ in range(14):
        sequence.change_loads()
        build = sequence.expected.build()
        nodes, ties = sequence.expected.describe_graph(build)
        assert describe_neo4j(graph) == (nodes, ties)
        assert graph.session.store.read_dataset() == read_stored(graph)
        if ties and sequence.chance.random() < 0.2:
            sequence.analyse()
        for _ in range(sequence.chance.randrange(3)):
            sequence.edit(*sequence.expected.describe_graph(build))

    graph.db.reset()
    sequence.expected.drop(lambda _: True)
    nodes, ties = sequence.expected.describe_graph(sequence.expected.build())
    assert describe_neo4j(graph) == (nodes, ties)
    assert fetch(graph, "MATCH (n) RETURN count(n), count(n.pagerank)") == [[len(nodes), 0]]
