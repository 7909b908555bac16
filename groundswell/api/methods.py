"""The commands as methods. scripts/write_api.py writes this file, so don't edit it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from groundswell.analyses import alignment as alignment_analysis
from groundswell.analyses import churn as churn_analysis
from groundswell.analyses import engagement as engagement_analysis
from groundswell.analyses import event_engagement as event_engagement_analysis
from groundswell.analyses import events as events_analysis
from groundswell.analyses import explanation as explanation_analysis
from groundswell.analyses import network as network_analysis
from groundswell.analyses import petitions as petitions_analysis
from groundswell.analyses import sentiment as sentiment_analysis
from groundswell.api.commands import COMMANDS, NETWORK_OPTIONS
from groundswell.api.outcome import Outcome
from groundswell.api.request import FileOrFrame, Files, build_request, explain_unknown_options
from groundswell.api.session import Session
lazy from groundswell.api.analysing import export, report, run_analysis, run_everything
lazy from groundswell.api.demo import run_demo
lazy from groundswell.api.exchange import to_igraph, to_networkx
lazy from groundswell.api.load_command import load
lazy from groundswell.api.recommending import recommend
lazy from groundswell.api.scoring import score

if TYPE_CHECKING:
    import igraph
    import networkx


class EngagementMethods:
    """Will a post be retweeted or answered?"""

    def __init__(self, session: Session) -> None:
        self.session = session

    @explain_unknown_options
    def train(
        self,
        *files: Files,
        within: str | timedelta | None = None,
        dic: str | Path | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Fit the models, test them on the latest posts, and save them in the workspace.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            within: Where responses have times, how long a post has to get one. Default: 14d, or a tenth of a shorter
                collection.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `scores`, `topics`. The summary's `engagement` has its scores.

        Example:
            >>> list(g.engagement.train().scores.columns[:3])
            ['id', 'p_retweet', 'p_reply']
        """
        request = build_request(COMMANDS["engagement train"].options, files, locals())
        return run_analysis(self.session, request, engagement_analysis.ANALYSIS)

    @explain_unknown_options
    def explain(
        self,
        *files: Files,
        within: str | timedelta | None = None,
        dic: str | Path | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Show which groups of features, words, topics and hashtags go with engagement.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            within: Where responses have times, how long a post has to get one. Default: 14d, or a tenth of a shorter
                collection.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `weights`, `schemes`, `feature_groups`, `precision_recall`. The summary's `explanation` has its
            scores.

        Example:
            >>> list(g.engagement.explain().weights.columns[:3])
            ['group', 'name', 'weight']
        """
        request = build_request(COMMANDS["engagement explain"].options, files, locals())
        return run_analysis(self.session, request, explanation_analysis.ANALYSIS)

    @explain_unknown_options
    def score(
        self,
        *files: Files,
        posts: FileOrFrame | None = None,
        text: str | None = None,
        author: str | None = None,
        at: str | date | None = None,
        media: int | None = None,
        no_advice: bool | None = None,
        within: str | timedelta | None = None,
        dic: str | Path | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Score a file of posts or one draft, training first if the model is missing or out of date.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            posts: A file of posts to score, which is not loaded. Default: the posts in the graph.
            text: One draft to score and improve.
            author: The draft's author, by id or handle.
            at: When the draft will be posted.
            media: How many pictures or videos the draft has.
            no_advice: Only score the draft, which is quicker.
            within: Where responses have times, how long a post has to get one. Default: 14d, or a tenth of a shorter
                collection.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The table `scores`. For a draft, the summary's `draft` has its scores and the advice.

        Example:
            >>> 0 < g.engagement.score(text="Otters are back!").summary["draft"]["p_retweet"] < 1
            True
        """
        request = build_request(COMMANDS["engagement score"].options, files, locals())
        return score(self.session, request)


class PetitionsMethods:
    """Which petitions will succeed, and whom to ask."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @explain_unknown_options
    def score(
        self,
        *files: Files,
        success_at: int | None = None,
        final: bool | None = None,
        issues: int | None = None,
        dic: str | Path | None = None,
        compare: bool | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Give each petition its issue, module scores and probability of success.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            success_at: The signatures that count as success, where the data has no goal or outcome.
            final: Take the signature counts as final, so a petition short of its goal has failed.
            issues: How many issues the petitions' texts are sorted into. Default: 12.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            compare: Also score the source paper's models and baselines, which takes longer.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `petitions`, `issues`. The summary's `petitions` has its scores.

        Example:
            >>> list(g.petitions.score().petitions.columns[:3])
            ['id', 'url', 'title']
        """
        request = build_request(COMMANDS["petitions score"].options, files, locals())
        return run_analysis(self.session, request, petitions_analysis.ANALYSIS)

    @explain_unknown_options
    def recommend(
        self,
        *files: Files,
        petition: str | None = None,
        user: str | None = None,
        top: int | None = None,
        blend: Literal["learned", "paper"] | None = None,
        own_weight: float | None = None,
        preference_weight: float | None = None,
        compare: bool | None = None,
        success_at: int | None = None,
        final: bool | None = None,
        issues: int | None = None,
        dic: str | Path | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Recommend petitions to each user, or people to ask for one petition.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            petition: Give the people to ask for this petition, by id or address.
            user: Recommend to this user alone, by id or handle. A stranger gets what suits a newcomer.
            top: How many petitions each user gets. Default: 10.
            blend: Weights learned from earlier shares, or Hsieh, Li and Tripathi's preference and success. One of
                learned, paper. Default: learned.
            own_weight: The weight of a user's own preference against their contacts'. Default: 0.5.
            preference_weight: With --blend paper, the weight of preference against success. Default: 0.5.
            compare: Also score the source paper's models and baselines, which takes longer.
            success_at: The signatures that count as success, where the data has no goal or outcome.
            final: Take the signature counts as final, so a petition short of its goal has failed.
            issues: How many issues the petitions' texts are sorted into. Default: 12.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The table `recommendations`, or with `petition` the table `people_to_ask`.

        Example:
            >>> g.petitions.recommend(user="demo_1", top=2).recommendations["rank"].tolist()
            [1, 2]
        """
        request = build_request(COMMANDS["petitions recommend"].options, files, locals())
        return recommend(self.session, request)


class EventsMethods:
    """Find events, align them with a transcript, read the crowd and predict who joins."""

    def __init__(self, session: Session) -> None:
        self.session = session

    @explain_unknown_options
    def detect(
        self,
        *files: Files,
        bin: str | timedelta | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Find bursts of related terms.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            bin: The step of time, such as 1m, 1h or 1d. Default: chosen from the rate of posts.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `events`, `event_tweets`. The summary's `events` has its scores.

        Example:
            >>> list(g.events.detect().events.columns[:3])
            ['id', 'start', 'end']
        """
        request = build_request(COMMANDS["events detect"].options, files, locals())
        return run_analysis(self.session, request, events_analysis.ANALYSIS)

    @explain_unknown_options
    def engagement(
        self,
        *files: Files,
        events: FileOrFrame | None = None,
        dic: str | Path | None = None,
        compare: bool | None = None,
        bin: str | timedelta | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Predict who will post about an event, and how much.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            events: A table of hashtag, start and end, in place of detected events.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            compare: Also score the source paper's models and baselines, which takes longer.
            bin: The step of time, such as 1m, 1h or 1d. Default: chosen from the rate of posts.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `event_engagement`, `events`. The summary's `event_engagement` has its scores.

        Example:
            >>> list(g.events.engagement().event_engagement.columns[:3])
            ['event', 'user', 'probability']
        """
        request = build_request(COMMANDS["events engagement"].options, files, locals())
        return run_analysis(self.session, request, event_engagement_analysis.ANALYSIS)

    @explain_unknown_options
    def align(
        self,
        *files: Files,
        transcript: FileOrFrame | None = None,
        starts_at: str | date | None = None,
        topics: int | None = None,
        compare: bool | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Segment a transcript, or the stream itself, and find the segment that each tweet is about.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            transcript: The event's transcript: text, CSV, SRT or WebVTT. Default: segment the tweets themselves.
            starts_at: When the event began. A transcript's times count from this; if it has none, its words do.
            topics: The number of topics. Default: chosen by likelihood.
            compare: Also score the source paper's models and baselines, which takes longer.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `segments`, `alignment`, `segment_tweets`. The summary's `alignment` has its scores.

        Example:
            >>> list(g.events.align().segments.columns[:3])
            ['id', 'first_paragraph', 'last_paragraph']
        """
        request = build_request(COMMANDS["events align"].options, files, locals())
        return run_analysis(self.session, request, alignment_analysis.ANALYSIS)

    @explain_unknown_options
    def sentiment(
        self,
        *files: Files,
        labels: FileOrFrame | None = None,
        compare: bool | None = None,
        transcript: FileOrFrame | None = None,
        starts_at: str | date | None = None,
        topics: int | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Give the sentiment of tweets, segments and topics.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            labels: A table of some tweets' id and sentiment, positive or negative.
            compare: Also score the source paper's models and baselines, which takes longer.
            transcript: The event's transcript: text, CSV, SRT or WebVTT. Default: segment the tweets themselves.
            starts_at: When the event began. A transcript's times count from this; if it has none, its words do.
            topics: The number of topics. Default: chosen by likelihood.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `sentiment`, `segment_sentiment`, `topic_sentiment`, `segments`, `alignment`. The summary's
            `sentiment` has its scores.

        Example:
            >>> list(g.events.sentiment().sentiment.columns[:3])
            ['id', 'sentiment', 'p_positive']
        """
        request = build_request(COMMANDS["events sentiment"].options, files, locals())
        return run_analysis(self.session, request, sentiment_analysis.ANALYSIS)


class CommandMethods:
    """The commands that take files and options."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.engagement = EngagementMethods(session)
        self.petitions = PetitionsMethods(session)
        self.events = EventsMethods(session)

    @explain_unknown_options
    def demo(
        self,
        *,
        tweets: int | None = None,
        raw: Literal["v1", "v2"] | None = None,
        no_predict: bool | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        seed: int | None = None,
    ) -> Outcome:
        """Run everything on a synthetic campaign, in a workspace of its own.

        Args:
            tweets: The size of the synthetic campaign. Default: 12000.
            raw: Only write the campaign into --out, as files of this Twitter API version. One of v1, v2.
            no_predict: Leave out churn, engagement, petitions and events.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            seed: The seed of every random choice. Default: 0.

        Returns:
            The same as `run`. With `raw`, only a summary that names the files.

        Example:
            >>> g.demo(raw="v2", tweets=200, out="sample").summary["synthetic"]
            True
        """
        request = build_request(COMMANDS["demo"].options, (), locals())
        return run_demo(self.session, request)

    @explain_unknown_options
    def run(
        self,
        *files: Files,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        seed: int | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
        no_predict: bool | None = None,
        every: str | timedelta | None = None,
        edges: str | Sequence[str] | None = None,
        communities: Literal["leiden", "louvain"] | None = None,
        resolution: float | None = None,
        closest: int | None = None,
        pivots: int | None = None,
        label: Literal["window", "drop", "rate", "hashtag", "account", "loyalty", "departure"] | None = None,
        threshold: int | None = None,
        clock: Literal["calendar", "first", "posts"] | None = None,
        observe: int | None = None,
        unbounded: bool | None = None,
        fraction: float | None = None,
        rate: Literal["retweets", "answers"] | None = None,
        campaign: str | None = None,
        departures: FileOrFrame | None = None,
        dic: str | Path | None = None,
        within: str | timedelta | None = None,
        success_at: int | None = None,
        final: bool | None = None,
        issues: int | None = None,
        compare: bool | None = None,
        top: int | None = None,
        blend: Literal["learned", "paper"] | None = None,
        own_weight: float | None = None,
        preference_weight: float | None = None,
        bin: str | timedelta | None = None,
        events: FileOrFrame | None = None,
        transcript: FileOrFrame | None = None,
        starts_at: str | date | None = None,
        topics: int | None = None,
        labels: FileOrFrame | None = None,
    ) -> Outcome:
        """Load, analyse, predict what the data supports, export and report.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            seed: The seed of every random choice. Default: 0.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.
            no_predict: Leave out churn, engagement, petitions and events.
            every: Also write users' features as of dates this far apart, such as 7d.
            edges: The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, or
                follow if there is no other.
            communities: How communities are found. One of leiden, louvain. Default: leiden.
            resolution: Above 1 gives smaller communities, below 1 larger ones. Default: 1.0.
            closest: How many closest ties and people to connect with each user keeps. Default: 5.
            pivots: Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.
            label: What counts as leaving. With the other defaults, window means silence for a whole horizon. One of
                window, drop, rate, hashtag, account, loyalty, departure. Default: window.
            threshold: For window, hashtag and account: a user with more activities than this has stayed. Default: 0.
            clock: For window: watch the last horizon, each user's own first horizon, or their first --observe posts.
                One of calendar, first, posts. Default: calendar.
            observe: For --clock posts: how many posts are watched. Default: 5.
            unbounded: For window: count activity at any later time, not only in the next horizon.
            fraction: For drop: activity under this share of the last horizon's is leaving. Default: 0.5.
            rate: For rate: retweets per tweet, or answers per question. One of retweets, answers. Default: retweets.
            campaign: For hashtag: the hashtag. For account: the id or handle that is retweeted.
            departures: For departure: a table of users and the dates on which they left.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            within: Where responses have times, how long a post has to get one. Default: 14d, or a tenth of a shorter
                collection.
            success_at: The signatures that count as success, where the data has no goal or outcome.
            final: Take the signature counts as final, so a petition short of its goal has failed.
            issues: How many issues the petitions' texts are sorted into. Default: 12.
            compare: Also score the source paper's models and baselines, which takes longer.
            top: How many petitions each user gets. Default: 10.
            blend: Weights learned from earlier shares, or Hsieh, Li and Tripathi's preference and success. One of
                learned, paper. Default: learned.
            own_weight: The weight of a user's own preference against their contacts'. Default: 0.5.
            preference_weight: With --blend paper, the weight of preference against success. Default: 0.5.
            bin: The step of time, such as 1m, 1h or 1d. Default: chosen from the rate of posts.
            events: A table of hashtag, start and end, in place of detected events.
            transcript: The event's transcript: text, CSV, SRT or WebVTT. Default: segment the tweets themselves.
            starts_at: When the event began. A transcript's times count from this; if it has none, its words do.
            topics: The number of topics. Default: chosen by likelihood.
            labels: A table of some tweets' id and sentiment, positive or negative.

        Returns:
            The tables of `export`. The summary has each analysis's, and under `not_predicted` why any was left out.

        Example:
            >>> "report.html" in g.run(no_predict=True).summary["written"]
            True
        """
        request = build_request(COMMANDS["run"].options, files, locals())
        return run_everything(self.session, request)

    @explain_unknown_options
    def load(
        self,
        *files: Files,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        dry_run: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Load files into the graph.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            dry_run: Show what the files hold on their own, apart from earlier loads, and write nothing.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            No tables. The summary's `load` counts the records read and skipped, and what changed in the graph.

        Example:
            >>> g.load("synthetic-campaign", dry_run=True).summary["load"]["nodes"]["User"]["new"] > 0
            True
        """
        request = build_request(COMMANDS["load"].options, files, locals())
        return load(self.session, request)

    @explain_unknown_options
    def export(
        self,
        *files: Files,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        seed: int | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
        edges: str | Sequence[str] | None = None,
        communities: Literal["leiden", "louvain"] | None = None,
        resolution: float | None = None,
        closest: int | None = None,
        pivots: int | None = None,
        every: str | timedelta | None = None,
    ) -> Outcome:
        """Write the features as tables or networks.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            seed: The seed of every random choice. Default: 0.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.
            edges: The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, or
                follow if there is no other.
            communities: How communities are found. One of leiden, louvain. Default: leiden.
            resolution: Above 1 gives smaller communities, below 1 larger ones. Default: 1.0.
            closest: How many closest ties and people to connect with each user keeps. Default: 5.
            pivots: Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.
            every: Also write users' features as of dates this far apart, such as 7d.

        Returns:
            The network's tables with every current prediction, and their `dictionary`.

        Example:
            >>> "users.csv" in g.export(format="csv").summary["written"]
            True
        """
        request = build_request(COMMANDS["export"].options, files, locals())
        return export(self.session, request)

    @explain_unknown_options
    def report(
        self,
        *files: Files,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        seed: int | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
        edges: str | Sequence[str] | None = None,
        communities: Literal["leiden", "louvain"] | None = None,
        resolution: float | None = None,
        closest: int | None = None,
        pivots: int | None = None,
    ) -> Outcome:
        """Write the report, one HTML file that works offline.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            seed: The seed of every random choice. Default: 0.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.
            edges: The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, or
                follow if there is no other.
            communities: How communities are found. One of leiden, louvain. Default: leiden.
            resolution: Above 1 gives smaller communities, below 1 larger ones. Default: 1.0.
            closest: How many closest ties and people to connect with each user keeps. Default: 5.
            pivots: Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.

        Returns:
            No tables. The summary's `out` and `written` name the file.

        Example:
            >>> g.report().summary["written"]
            ['report.html']
        """
        request = build_request(COMMANDS["report"].options, files, locals())
        return report(self.session, request)

    @explain_unknown_options
    def analyze(
        self,
        *files: Files,
        horizon: str | timedelta | None = None,
        edges: str | Sequence[str] | None = None,
        communities: Literal["leiden", "louvain"] | None = None,
        resolution: float | None = None,
        closest: int | None = None,
        pivots: int | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Compute centrality, communities, neighbourhood churn and closeness, and store them.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            edges: The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, or
                follow if there is no other.
            communities: How communities are found. One of leiden, louvain. Default: leiden.
            resolution: Above 1 gives smaller communities, below 1 larger ones. Default: 1.0.
            closest: How many closest ties and people to connect with each user keeps. Default: 5.
            pivots: Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `users`, `tweets`, `hashtags`, `communities`, `petitions`, `ties`, `suggestions`, `hashtag_ties`.
            The summary's `network` has its scores.

        Example:
            >>> list(g.analyze().users.columns[:3])
            ['id', 'screen_name', 'name']
        """
        request = build_request(COMMANDS["analyze"].options, files, locals())
        return run_analysis(self.session, request, network_analysis.ANALYSIS)

    @explain_unknown_options
    def churn(
        self,
        *files: Files,
        horizon: str | timedelta | None = None,
        label: Literal["window", "drop", "rate", "hashtag", "account", "loyalty", "departure"] | None = None,
        threshold: int | None = None,
        clock: Literal["calendar", "first", "posts"] | None = None,
        observe: int | None = None,
        unbounded: bool | None = None,
        fraction: float | None = None,
        rate: Literal["retweets", "answers"] | None = None,
        campaign: str | None = None,
        departures: FileOrFrame | None = None,
        dic: str | Path | None = None,
        seed: int | None = None,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
    ) -> Outcome:
        """Give each active user's risk of leaving, with reasons and a backtest.

        Args:
            *files: Files, folders, globs or data frames, which are loaded first.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            label: What counts as leaving. With the other defaults, window means silence for a whole horizon. One of
                window, drop, rate, hashtag, account, loyalty, departure. Default: window.
            threshold: For window, hashtag and account: a user with more activities than this has stayed. Default: 0.
            clock: For window: watch the last horizon, each user's own first horizon, or their first --observe posts.
                One of calendar, first, posts. Default: calendar.
            observe: For --clock posts: how many posts are watched. Default: 5.
            unbounded: For window: count activity at any later time, not only in the next horizon.
            fraction: For drop: activity under this share of the last horizon's is leaving. Default: 0.5.
            rate: For rate: retweets per tweet, or answers per question. One of retweets, answers. Default: retweets.
            campaign: For hashtag: the hashtag. For account: the id or handle that is retweeted.
            departures: For departure: a table of users and the dates on which they left.
            dic: A word list in LIWC's .dic format, whose categories join the built-in ones.
            seed: The seed of every random choice. Default: 0.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.

        Returns:
            The tables `churn`. The summary's `churn` has its scores.

        Example:
            >>> list(g.churn().churn.columns[:3])
            ['id', 'screen_name', 'churn_risk']
        """
        request = build_request(COMMANDS["churn"].options, files, locals())
        return run_analysis(self.session, request, churn_analysis.ANALYSIS)

    @explain_unknown_options
    def to_networkx(
        self,
        network: Literal["interaction", "follow", "hashtags"] = "interaction",
        *,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        seed: int | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
        edges: str | Sequence[str] | None = None,
        communities: Literal["leiden", "louvain"] | None = None,
        resolution: float | None = None,
        closest: int | None = None,
        pivots: int | None = None,
    ) -> networkx.Graph:
        """Return a network with its features, for networkx. This changes nothing that is stored.

        Args:
            network: Which network.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            seed: The seed of every random choice. Default: 0.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.
            edges: The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, or
                follow if there is no other.
            communities: How communities are found. One of leiden, louvain. Default: leiden.
            resolution: Above 1 gives smaller communities, below 1 larger ones. Default: 1.0.
            closest: How many closest ties and people to connect with each user keeps. Default: 5.
            pivots: Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.

        Returns:
            The graph. Its nodes and edges have the columns of the exported tables.

        Example:
            >>> g.to_networkx("hashtags").is_directed()
            False
        """
        request = build_request(NETWORK_OPTIONS, (), locals())
        return to_networkx(self.session, request, network)

    @explain_unknown_options
    def to_igraph(
        self,
        network: Literal["interaction", "follow", "hashtags"] = "interaction",
        *,
        map: Mapping[str, str] | Sequence[str] | str | None = None,
        kind: Literal["tweets", "users", "follows", "interactions", "petitions", "signatures", "updates"] | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy"] | None = None,
        decimal: Literal[".", ","] | None = None,
        encoding: str | None = None,
        namespace: str | None = None,
        undirected: bool | None = None,
        strict: bool | None = None,
        reload: bool | None = None,
        replace: bool | None = None,
        since: str | date | None = None,
        as_of: str | date | None = None,
        horizon: str | timedelta | None = None,
        seed: int | None = None,
        out: str | Path | None = None,
        format: Literal["parquet", "csv", "xlsx", "gexf", "graphml"] | None = None,
        pseudonymise: bool | None = None,
        scheduler: str | None = None,
        edges: str | Sequence[str] | None = None,
        communities: Literal["leiden", "louvain"] | None = None,
        resolution: float | None = None,
        closest: int | None = None,
        pivots: int | None = None,
    ) -> igraph.Graph:
        """Return a network with its features, for igraph. This changes nothing that is stored.

        Args:
            network: Which network.
            map: field=column: where a table keeps a field. field= ignores the field.
            kind: What a table's rows are. One of tweets, users, follows, interactions, petitions, signatures, updates.
            timezone: The zone of times that name none, such as Europe/Paris. Default: UTC.
            date_order: How to read 01/02/2024: day or month first. One of dmy, mdy.
            decimal: The decimal mark in weights like 1,234. One of ., ,.
            encoding: The files' text encoding, such as cp1252 or utf-16. Default: utf-8-sig.
            namespace: A prefix that keeps a table's ids apart from those of other files.
            undirected: Count each row of an edge list both ways.
            strict: Stop at the first record that can't be read.
            reload: Load files again even if they were loaded before, and bring back what you deleted.
            replace: Take back the earlier loads of these files and folders.
            since: Leave out what happened before this date or time.
            as_of: Leave out what happened at or after this date or time.
            horizon: The silence that counts as leaving, such as 28d. Default: chosen from the gaps between users'
                posts.
            seed: The seed of every random choice. Default: 0.
            out: The folder for results. Without it, only demo, run, export and report write files.
            format: The tables' format. gexf and graphml write the networks instead. One of parquet, csv, xlsx, gexf,
                graphml. Default: parquet.
            pseudonymise: Replace ids and handles by keyed hashes, and leave out names, post text and links.
            scheduler: A Dask scheduler's address. The work that can be divided runs on its workers.
            edges: The kinds of tie, from retweet,reply,quote,mention,interaction,follow. Default: all but follow, or
                follow if there is no other.
            communities: How communities are found. One of leiden, louvain. Default: leiden.
            resolution: Above 1 gives smaller communities, below 1 larger ones. Default: 1.0.
            closest: How many closest ties and people to connect with each user keeps. Default: 5.
            pivots: Sources sampled for betweenness and closeness in a component of over 10,000 users. Default: by size.

        Returns:
            The graph. Its nodes and edges have the columns of the exported tables.

        Example:
            >>> "pagerank" in g.to_igraph().vs.attributes()
            True
        """
        request = build_request(NETWORK_OPTIONS, (), locals())
        return to_igraph(self.session, request, network)
