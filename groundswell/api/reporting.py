"""The report of a job's results."""

from groundswell.analyses import network
from groundswell.analyses.declaration import Analysis, Tables
from groundswell.analyses.registry import ANALYSES
from groundswell.api.gathering import Gathered
from groundswell.api.job import Job
from groundswell.api.runner import Runner
from groundswell.graph.progress import stage
from groundswell.graph.records import ResultRecord
from groundswell.report.freshness import build_earlier_format_section, describe_not_computed
from groundswell.report.page import render_part, render_report
from groundswell.report.parts import Missing, ReportData, Section
from groundswell.synthetic import is_synthetic


def make_report(job: Job, runner: Runner, gathered: Gathered, tables: Tables) -> str:
    """Return the whole report, as HTML. A result that is out of date is shown under a notice.

    Args:
        job: The job.
        runner: The runner that computed the network.
        gathered: The results.
        tables: Their tables, those that are out of date included, as they may leave the program.
    """
    with stage("report", "Writing the report"):
        not_computed = job.summary.get("not_predicted", {})
        gaps = [describe_not_computed(ANALYSES[name].title, reason) for name, reason in not_computed.items()]
        data = _collect_data(job, runner, tables)
        sections = []
        methods = []
        for name, record in gathered.records.items():
            analysis = ANALYSES[name]
            summary = job.presenter.present_summary(analysis, record)
            own_sections = _build_sections(analysis, record, summary, data)
            if notice := gathered.out_of_date.get(name):
                # What is out of date must not open the report.
                own_sections = [Section(each.title, [Missing(notice.message), *each.blocks]) for each in own_sections]
            sections += own_sections
            methods.append(
                summary.get("method", "") if record.format == 1 else analysis.present().describe_method(summary)
            )
        return render_report(data, sections, methods, gaps + list(gathered.other_window.values()))


def make_own_page(job: Job, runner: Runner, analysis: Analysis, tables: Tables) -> str:
    """Return the sections of one command's analysis, as HTML, after those of any needed one whose main table it has."""
    shown = [each for each in analysis.needs if each.tables[0].name in tables] + [analysis]
    with stage("report", "Writing the report"):
        data = _collect_data(job, runner, tables)
        sections = []
        for each in shown:
            record = runner.computed[each.name].record
            sections += _build_sections(each, record, job.presenter.present_summary(each, record), data)
        return render_part(data, sections)


def _build_sections(analysis: Analysis, record: ResultRecord, summary: dict, data: ReportData) -> list[Section]:
    if record.format == 1:
        return [build_earlier_format_section(analysis.title, analysis.command, summary["says"])]
    return analysis.present().build_sections(data, summary)


def _collect_data(job: Job, runner: Runner, tables: Tables) -> ReportData:
    loads = job.store.read_loads()
    computed = runner.computed.get(network.ANALYSIS.name)
    return ReportData(
        activity=runner.data.activity,
        tables=tables,
        sources=job.presenter.name_sources(loads),
        synthetic=is_synthetic(loads),
        pseudonymised=job.presenter.pseudonyms is not None,
        communities=computed.result.tables["users"]["community"] if computed else None,
    )
