"""Each petition's issue, module scores and probability of success."""

from typing import TYPE_CHECKING

from groundswell.analyses import files
from groundswell.analyses.columns import TERMS
from groundswell.analyses.declaration import Analysis, Presentation
from groundswell.analytics.result import Result
from groundswell.analytics.settings import Compare, PetitionSettings, TextSettings
from groundswell.graph.model import PETITION
from groundswell.graph.schema import Column, Node, Table
lazy from groundswell.analytics.petitions.comparison import compare_with_paper
lazy from groundswell.analytics.petitions.evaluation import evaluate_petitions
lazy from groundswell.analytics.petitions.scoring import build_petition_tables, fit_petition_model
lazy from groundswell.report.sections import petitions

if TYPE_CHECKING:
    from groundswell.analyses.inputs import Inputs

PETITION_SCORES = (
    Column("issue", "integer", "Likeliest issue"),
    Column("coverage", "number", "min-max(users who mention it) + min-max(retweets and replies of their tweets)"),
    Column("social_score", "number", "`coverage` + 1 + the mean sentiment of those tweets"),
    Column("content_score", "number", "1 + shares of positive and cognitive words - share of moral words"),
    Column("update_frequency", "number", "1 over the mean days between updates; 0 with none"),
    Column("information", "number", "`content_score` x (1 + `update_frequency`)"),
    Column("comment_sentiment", "number", "Like-weighted mean sentiment of signers' comments"),
    Column("comment_count", "integer", "Signers' comments"),
    Column("case_score", "number", "min-max(`information` + `comment_sentiment`)"),
    Column("outcome", "flag", "Whether it succeeded; null while that is unknown"),
    Column("success_probability", "number", "Out of fold where the outcome is known, else from the full model"),
)
ISSUE = Node("issues", "Issue", (Column("id", "integer", "The number in a petition's `issue`"), TERMS))


def _compute(inputs: Inputs) -> Result:
    setup = inputs.setup
    activity = inputs.data.activity_with_outcomes
    model = fit_petition_model(activity, setup.get(PetitionSettings), setup.lexicon, setup.seed)
    comparison = compare_with_paper(model) if setup.get(Compare).compare else None
    summary = evaluate_petitions(model, comparison)
    return Result(build_petition_tables(model), summary, model, learned=bool(model.probabilities))


def _present() -> Presentation:
    return petitions


ANALYSIS = Analysis(
    name="petitions",
    title="petition scores",
    command="petitions score",
    purpose="Give each petition its issue, module scores and probability of success.",
    order=40,
    compute=_compute,
    present=_present,
    settings=(PetitionSettings, TextSettings, Compare),
    files={"dic": files.read_word_lists},
    tables=(Table.from_graph(PETITION, *PETITION_SCORES), Table.from_graph(ISSUE)),
    properties={PETITION: PETITION_SCORES},
    nodes=(ISSUE,),
    preview=("petitions", "title", "url", "signatures", "goal", "outcome", "success_probability"),
)
