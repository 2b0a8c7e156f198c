"""The stereo threshold, by PsychoPy's QUEST staircase on the logarithm of the disparity."""

import math

from experiment.screening import draw_patch, find_patch
from experiment.sitting import Sitting
from protocols.records import Dots, Threshold

GUESSING = 0.25
LAPSES = 0.02
SLOPE = 2.0
"""Of the Weibull function."""
CRITERION = 0.625
"""The share of right answers at the threshold: halfway from guessing to certainty."""
PRIOR_ARCSEC, PRIOR_SPREAD = 60.0, 1.0
LEAST_ARCSEC, MOST_ARCSEC = 3.0, 1200.0


def measure_threshold(sitting: Sitting) -> None:
    from psychopy.data import QuestHandler  # Slow to import, and most studies do without it.

    sitting.participant.read(sitting.words.screening, sitting.words.threshold_instructions)
    staircase = QuestHandler(
        startVal=math.log10(PRIOR_ARCSEC),
        startValSd=PRIOR_SPREAD,
        pThreshold=CRITERION,
        nTrials=sitting.protocol.screening.threshold_trials,
        method="mean",
        beta=SLOPE,
        delta=LAPSES,
        gamma=GUESSING,
        minVal=math.log10(LEAST_ARCSEC),
        maxVal=math.log10(MOST_ARCSEC),
        autoLog=False,
    )
    stored = [trial for trial in sitting.journal.of(Dots) if trial.test == "threshold"]
    for number, level in enumerate(staircase):
        if number < len(stored):
            trial = stored[number]
        else:
            _, patch = draw_patch(sitting, "threshold", number, 10 ** float(level))
            trial = find_patch(sitting, "threshold", patch)
        shown = math.log10(abs(trial.disparity_arcsec))
        staircase.addResponse(int(trial.answer == trial.place), shown)
    sitting.journal.append(Threshold(threshold_arcsec=10 ** float(staircase.mean())))
