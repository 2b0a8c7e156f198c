"""Proportional-odds regression for answers in categories."""

import warnings
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import special
from statsmodels.miscmodels.ordinal_model import OrderedModel

from analysis.stats.means import t95

MAX_TERMS = 25
MAX_VOTES = 20_000
MIN_SUBJECTS = 5


class NotEstimable(Exception):
    """The message says why, as the end of a sentence."""


def ordinal_regression(votes: pd.DataFrame, factors: list[str]) -> pd.DataFrame:
    """Fit logit P(score <= j) = threshold_j - effects, with errors clustered by subject.

    Each factor is a categorical column, and its first level is the baseline. The rows are the
    effects and then the thresholds, which have no interval.
    """
    levels = {name: votes[name].cat.remove_unused_categories() for name in factors}
    terms = [
        (name, level, column.cat.categories[0])
        for name, column in levels.items()
        for level in column.cat.categories[1:]
    ]
    scores, outcome = np.unique(votes["score"], return_inverse=True)
    subjects = votes["subject"].nunique()
    if subjects < MIN_SUBJECTS:
        raise NotEstimable(f"it needs at least {MIN_SUBJECTS} subjects")
    if len(terms) > MAX_TERMS or len(votes) > MAX_VOTES:
        raise NotEstimable(f"it is limited to {MAX_TERMS} terms and {MAX_VOTES:,} votes")
    for name in factors:
        for level, given in votes.groupby(name, observed=True)["score"]:
            if given.min() == scores[-1] or given.max() == scores[0]:
                raise NotEstimable(f"every vote for {level} is {given.min():g}")
    design = np.column_stack([levels[name] == level for name, level, _ in terms]).astype(float)
    if np.linalg.matrix_rank(design - design.mean(axis=0)) < len(terms):
        raise NotEstimable("conditions and contents are confounded")

    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Convergence is judged below.
        model = OrderedModel(outcome, design, distr=_Logistic)
        fit = model.fit(method="bfgs", maxiter=500, gtol=1e-7, disp=False, skip_hessian=True)
        information = -model.hessian(fit.params)
    gradients = pd.DataFrame(model.score_obs(fit.params))
    if not np.isfinite(information).all() or np.linalg.eigvalsh(information)[0] < 1e-3:
        raise NotEstimable("some conditions' votes do not overlap, so their odds are infinite")
    by_subject = gradients.groupby(votes["subject"].cat.codes.to_numpy()).sum().to_numpy()
    influence = np.linalg.solve(information, by_subject.T)[: len(terms)]
    error = np.linalg.norm(influence, axis=1) * subjects / (subjects - 1)
    error[error < 1e-5] = np.nan  # Every subject gave the same votes.

    estimate, half = fit.params[: len(terms)], t95(subjects - 1) * error
    effects = pd.DataFrame(terms, columns=["factor", "term", "baseline"]).assign(
        estimate=estimate,
        se=error,
        ci_low=estimate - half,
        ci_high=estimate + half,
        odds_ratio=np.exp(estimate),
        p=2 * special.stdtr(subjects - 1, -np.abs(estimate / error)),
    )
    thresholds = {
        "factor": "threshold",
        "term": [f"{low:g}|{high:g}" for low, high in pairwise(scores)],
        "estimate": model.transform_threshold_params(fit.params)[1:-1],
    }
    return pd.concat([effects, pd.DataFrame(thresholds)], ignore_index=True)


class _Logistic:
    """All that the model asks of a distribution. SciPy's own spends its time checking arguments."""

    name = "logistic"
    cdf = staticmethod(special.expit)
    ppf = staticmethod(special.logit)
