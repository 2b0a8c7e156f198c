"""The ratings, tested."""

import math
from functools import partial
from typing import Any

import pandas as pd

from analysis.charts import ratings as charts
from analysis.charts.style import MAX_ROWS
from analysis.parts import Chart, Section, Table
from analysis.sections import views
from analysis.stats.means import summarise
from analysis.stats.paired import ALPHA
from analysis.study import Study
from analysis.tables.comparisons import MAX_CROSSED, PAIR, comparisons, omnibus
from analysis.tables.ratings import Panel
from analysis.words import count, heading, in_order, interval, listed, number, p_equals

MAX_SPELLED_OUT = 3
"""More comparisons than this are summed up in the findings, unless they are primary."""


def compare_ratings(panel: Panel) -> Section:
    study, section = panel.study, Section("Comparisons")
    table = panel.twice(partial(comparisons, study), PAIR)
    overall = panel.twice(partial(omnibus, study), ["criterion"])
    tests, overall_tests = panel.headline(table), panel.headline(overall)
    tests = tests.dropna(subset="difference")
    means = summarise(panel.counted, ["criterion", "condition"])
    for criterion, own in means.groupby("criterion", observed=True):
        pairs, whole = (t[t["criterion"] == criterion] for t in (tests, overall_tests))
        sentences = _finding(study, criterion, own.droplevel("criterion"), pairs, whole)
        section.find(heading(criterion), *sentences)

    who = " after rejection" if study.reject else ""
    if len(tests):
        section.add(
            "Each test takes one difference from each subject, between votes for the same content "
            "and, where pairs were shown, in the same trial. Holm's correction is applied within "
            "each criterion"
            + (", to the primary comparisons apart from the others." if study.primary else ".")
        )
        if len(tests.drop_duplicates(["condition", "versus"])) <= MAX_ROWS:
            caption = (
                f"Mean differences{who} with 95% confidence intervals, which are not adjusted. A "
                "filled dot is significant after Holm's correction."
            )
            section.add(Chart("comparisons", caption, partial(charts.contrasts, study, tests)))
        caption = (
            f"Comparisons{who}: {listed(tests['test'].unique())} tests, with the standardised "
            f"effect d.{' A star marks the primary ones.' if study.primary else ''}"
        )
        view = _pairs_view(study, tests)
        if panel.kept is not study.votes:
            when, column = ("before", "p_holm") if study.reject else ("after", "p_holm_after")
            view[f"And {when} rejection"] = views.p_values(table.loc[tests.index, column])
        section.add(Table("comparisons", caption, table, view))
    if overall["p"].notna().any():
        caption = (
            f"Whether the conditions differ at all{who}, in the subjects who rated every one. The "
            "effect is Kendall's W for Friedman's test, and partial η² for the ANOVA, whose "
            "degrees of freedom have Greenhouse and Geisser's correction."
        )
        section.add(Table("omnibus", caption, overall, _omnibus_view(overall_tests)))
    section.gaps += _gaps(study, tests, overall_tests)
    _add_ordinal(section, panel)
    return section


def _finding(
    study: Study, criterion: str, means: pd.DataFrame, tests: pd.DataFrame, whole: pd.DataFrame
) -> list[str]:
    digits = study.scales[criterion].digits
    tested = tests.dropna(subset="p")
    spelled = tested[tested["primary"]] if study.primary else tested
    if not study.primary and len(tested) > MAX_SPELLED_OUT:
        spelled = tested[:0]
    sentences = [_sentence(study, row, digits) for row in spelled.itertuples()]
    if spelled.empty:
        ranking = means["mean"].sort_values(ascending=False, kind="stable")
        named = [
            f"{number(mean, digits)} for {study.label(name)}" for name, mean in ranking.items()
        ]
        if len(named) > 4:
            sentences.append(f"The mean ratings ran from {named[-1]} up to {named[0]}.")
        else:
            sentences.append(f"The mean ratings were {listed(named)}.")
        for row in whole.dropna(subset="p").itertuples():
            verdict = "differed" if row.p < ALPHA else "did not differ significantly"
            sentences.append(f"The conditions {verdict} overall ({row.test}, {p_equals(row.p)}).")
    if len(rest := tested.drop(spelled.index)):
        kind = "exploratory comparison" if study.primary else "comparison"
        found = int((rest["p_holm"] < ALPHA).sum())
        sentences.append(
            f"Of {count(len(rest), kind)}, {found or 'none'} "
            f"{'were' if found > 1 else 'was'} significant after correction."
        )
    return sentences


def _sentence(study: Study, row: Any, digits: int) -> str:
    first, second, gap = study.label(row.condition), study.label(row.versus), row.difference
    significant = row.p_holm < ALPHA
    if significant and gap < 0:
        first, second, gap = second, first, -gap
    details = [count(int(row.n_subjects), "subject"), f"adjusted {p_equals(row.p_holm)}"]
    if not math.isnan(row.ci95):
        details.insert(0, f"95% CI {interval(gap - row.ci95, gap + row.ci95, digits)}")
    size, figures = number(gap, digits), "; ".join(details)
    if significant:
        return f"{first} was rated higher than {second}, by {size} points ({figures})."
    return f"{first} and {second} did not differ significantly (difference {size}; {figures})."


def _pairs_view(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    digits = views.score_digits(study)
    return views.view(
        {
            "Criterion": views.criteria(table),
            "Comparison": views.pairs(study, table, "−"),
            "Subjects": views.numbers(table["n_subjects"], 0),
            "Difference": views.numbers(table["difference"], digits),
            "95% CI": views.around(table["difference"], table["ci95"], digits),
            "d": views.numbers(table["effect"]),
            "95% CI of d": views.intervals(table["effect_low"], table["effect_high"]),
            "p": views.p_values(table["p"]),
            "Holm's p": views.p_values(table["p_holm"]),
        }
    )


def _omnibus_view(table: pd.DataFrame) -> pd.DataFrame:
    degrees = [
        ", ".join(f"{df:.4g}" for df in (row.df1, row.df2) if not math.isnan(df)) or "–"
        for row in table.itertuples()
    ]
    return views.view(
        {
            "Criterion": views.criteria(table),
            "Test": table["test"],
            "Subjects": views.numbers(table["n_subjects"], 0),
            "χ² or F": views.numbers(table["statistic"]),
            "df": degrees,
            "Effect": views.numbers(table["effect"]),
            "p": views.p_values(table["p"]),
        }
    )


def _gaps(study: Study, tests: pd.DataFrame, overall: pd.DataFrame) -> list[str]:
    def names(rows: pd.DataFrame) -> str:
        pairs = zip(rows["condition"], rows["versus"], strict=True)
        return listed(
            dict.fromkeys(f"{study.label(a)} against {study.label(b)}" for a, b in pairs), 6
        )

    few = tests["n_subjects"] < 2
    causes = {
        "No test could be made of {}: fewer than two subjects rated both.": few,
        "No interval or effect size could be estimated for {}: on at least one criterion, the "
        "differences did not vary between subjects.": ~few & tests["ci95"].isna(),
        "No subject rated {} on the same content, so the contents are a confound there.": (
            tests["matched_on"] == "subject"
        ),
        "Different subjects rated {}, so they are compared as independent groups.": (
            tests["matched_on"] == "nothing"
        ),
        "With fewer than six subjects, a rank test of {} cannot reach p < 0.05.": (
            (tests["test"] == "Wilcoxon") & tests["n_subjects"].between(2, 5)
        ),
    }
    gaps = [text.format(names(tests[rows])) for text, rows in causes.items() if rows.any()]
    if len(untested := overall.loc[overall["p"].isna(), "criterion"]):
        gaps.append(
            f"No overall test could be made for {listed(untested)}: too few subjects rated every "
            "condition, or their ratings did not vary."
        )
    if len(study.conditions) > MAX_CROSSED and not (study.pairs or study.primary):
        gaps.append(
            f"Pairs were not compared, since there are more than {MAX_CROSSED} conditions. Name a "
            "reference to compare each with it."
        )
    return gaps


def _add_ordinal(section: Section, panel: Panel) -> None:
    study, fits = panel.study, []
    failures: dict[str, list[str]] = {}
    for criterion, votes in panel.counted.groupby("criterion", observed=True):
        if not study.scales[criterion].categories or votes["condition"].nunique() < 2:
            continue
        from analysis.stats import ordinal  # statsmodels takes a second to load.

        try:
            fit = ordinal.ordinal_regression(votes, ["condition", "content"])
            fits.append(fit.assign(criterion=criterion))
        except ordinal.NotEstimable as reason:
            failures.setdefault(str(reason), []).append(criterion)
    for cause, criteria in failures.items():
        section.add(f"The ordinal model of {listed(criteria)} could not be estimated: {cause}.")
    if not fits:
        return
    table = pd.concat(fits, ignore_index=True)
    table.insert(0, "criterion", table.pop("criterion"))
    effects = table[table["factor"] != "threshold"]
    terms = [
        in_order(name(row.term), "vs", name(row.baseline))
        for row in effects.itertuples()
        for name in [study.label if row.factor == "condition" else str]
    ]
    view = views.view(
        {
            "Criterion": views.criteria(effects),
            "Term": terms,
            "Log odds": views.numbers(effects["estimate"]),
            "95% CI": views.intervals(effects["ci_low"], effects["ci_high"]),
            "Odds ratio": views.numbers(effects["odds_ratio"]),
            "p": views.p_values(effects["p"]),
        }
    )
    caption = (
        "A second view: proportional-odds regression of the votes on condition and content, with "
        "errors clustered by subject. An odds ratio above 1 means higher ratings; p is not "
        "adjusted."
    )
    section.add(Table("ordinal", caption, table, view))
