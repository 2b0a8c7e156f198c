"""A methods section, written from what the journals say was done."""

from collections.abc import Iterator

from analysis.parts import Section
from analysis.sections.participants import noun
from analysis.stats.scaling import PRIOR_SD, RESAMPLES
from analysis.study import Study
from analysis.words import count, interval, listed
from protocols.condition import Condition
from protocols.protocol import Protocol
from protocols.records import Header, Resumed
from protocols.station import Station

METHODS = {
    "dscqs": "the double-stimulus continuous quality scale (DSCQS)",
    "ss": "single stimulus",
    "pc": "pair comparison",
    "sscqe": "single-stimulus continuous quality evaluation (SSCQE)",
}
COMPARISONS = {
    "two-way": "by a forced choice",
    "three-way": "with “no difference” allowed",
    "graded": "on a scale from −3 to 3",
}
CAMERAS = {
    "naive": "fixed stereo parameters set on the first frame (Naive)",
    "drc": "depth range control (DRC)",
    "dadc": "attention-aware disparity control (DADC)",
    "fixed": "fixed cameras",
    "mono": "the same picture in both eyes",
}
VARIANTS = {
    "corrected": "the corrected variant",
    "printed": "the variant with the equations as printed",
}
ORDERS = {
    "williams": "ordered by Williams squares within blocks of one content",
    "shuffled": "in an order shuffled for each subject",
}
TESTS = {
    True: "Ratings in categories were compared by Friedman's and Wilcoxon's tests.",
    False: "Continuous ratings were compared by repeated-measures ANOVA, with Greenhouse and "
    "Geisser's correction, and by paired t tests.",
}
SOFTWARE = ("stereostudy", "psychopy-lib")


def describe_methods(study: Study) -> Section:
    section = Section("Methods")
    if protocol := study.protocol:
        section.add(
            _apparatus(study),
            _stimuli(protocol),
            " ".join([*_trials(protocol), *_preparation(protocol)]),
        )
        if study.kind == "simulated":
            section.add(_simulation(protocol))
    section.add(" ".join(_statistics(study)))
    return section


def _apparatus(study: Study) -> str:
    subjects: dict[str, set[str]] = {}
    software = set()
    for journal in study.journals:
        sittings: list[Header | Resumed] = [journal.header, *journal.of(Resumed)]
        for sitting in sittings:
            subjects.setdefault(_station(sitting.station), set()).add(journal.header.subject)
            software |= {
                f"{n} {version}" for n, version in sitting.software.items() if n in SOFTWARE
            }
    rigs = [
        rig + (f", for {count(len(own), noun(study))}" if len(subjects) > 1 else "")
        for rig, own in subjects.items()
    ]
    verb = "were shown on" if study.kind == "real" else "were made for"
    text = f"The answers of {count(len(study.subjects), noun(study))} were analysed. "
    text += f"Stimuli {verb} {'; and '.join(rigs)}. The software was {listed(sorted(software))}."
    days = sorted(journal.header.at[:10] for journal in study.journals if journal.header.at)
    if days and study.kind != "simulated":
        span = f"on {days[0]}" if days[0] == days[-1] else f"from {days[0]} to {days[-1]}"
        text += f" Visits began {span}."
    return text


def _station(station: Station) -> str:
    display, (width, height) = station.display, station.size_px
    mode = f"{display.glasses} anaglyph" if display.mode == "anaglyph" else display.mode
    return (
        f"a display of {width} × {height} pixels at {station.refresh_hz:g} Hz in {mode} mode, "
        f"{station.screen_width:.3g} m wide seen from {station.distance:g} m "
        f"({station.viewing().arcsec_per_px:.0f}″ a pixel)"
    )


def _stimuli(protocol: Protocol) -> str:
    contents = [
        name + (" (navigated freely)" if content.navigation == "free" else "")
        for name, content in protocol.contents.items()
    ]
    conditions = [
        f"{protocol.label(name)}, with {_condition(c)}" for name, c in protocol.conditions.items()
    ]
    text = (
        f"There {'was' if len(contents) == 1 else 'were'} {count(len(contents), 'content')}, "
        f"{listed(contents, 20)}, and {count(len(conditions), 'condition')}: "
        f"{'; '.join(conditions)}."
    )
    if any(condition.camera == "dadc" for condition in protocol.conditions.values()):
        centre = {"centre": "the centre of the screen", "pointer": "the pointer"}
        attention = centre.get(protocol.attention, f"the gaze from {protocol.attention}")
        text += f" DADC's centre of attention was {attention}."
    return text


def _condition(condition: Condition) -> str:
    camera = condition.camera
    parts = [CAMERAS.get(camera, f"the controller {camera}") if camera else "the default cameras"]
    if camera == "dadc":
        solver = "exactly" if condition.solver == "exact" else "by ISRES"
        parts[0] += f" in {VARIANTS[condition.variant]}, solved {solver}"
    if condition.lines:
        parts.append(f"{condition.lines} lines in {condition.stroke} strokes")
    if condition.lines or condition.shading:
        parts.append(f"{condition.surface_shading.replace('none', 'no')} shading")
    said = {"label", "camera", "variant", "solver", "lines", "stroke", "shading"}
    others = condition.model_dump(exclude=said, exclude_defaults=True)
    return listed([*parts, *(f"{key} = {value}" for key, value in others.items())])


def _preparation(protocol: Protocol) -> Iterator[str]:
    screening, limits = protocol.screening, protocol.calibration
    if screening.enabled:
        yield (
            "Subjects were screened with random-dot stereograms at "
            f"{screening.disparity_arcsec:g}″, and needed {screening.needed} right of "
            f"{screening.trials} four-alternative trials, in at most "
            f"{count(screening.attempts, 'attempt')}."
        )
    if screening.threshold:
        trials = screening.threshold_trials
        yield f"Stereo thresholds were measured by an adaptive staircase of {trials} trials."
    if limits.enabled:
        yield (
            "Subjects set their own near and far limits of disparity, each as the median of "
            f"{limits.adjustments} adjustments."
        )
    else:
        span = interval(100 * limits.near, 100 * limits.far, 1)
        yield f"The limits of disparity were {span}% of the screen's width."
    if protocol.participant.ssq:
        yield "The Simulator Sickness Questionnaire was given before and after each visit."


def _trials(protocol: Protocol) -> Iterator[str]:
    design, timing = protocol.design, protocol.timing
    trials = len(protocol.items) * len(protocol.contents) * design.repeats
    yield f"The method was {METHODS[protocol.method]}, following ITU-R BT.2021."
    yield (
        f"Each subject had {count(trials, 'trial')} in {count(design.visits, 'visit')}, "
        f"{ORDERS[design.order]}{', with positions A and B balanced' * protocol.paired}."
    )
    if design.practice:
        yield f"Each visit opened with {count(design.practice, 'practice trial')}, not analysed."
    if timing.variant == "I":
        yield "The subject switched between A and B at will."
    else:
        times = {1: "once", 2: "twice"}.get(protocol.showings, f"{protocol.showings} times")
        yield (
            f"Each stimulus was shown {times} for {timing.presentation:g} s, after "
            f"{timing.grey:g} s of grey."
        )
    if design.reference:
        yield f"The hidden reference was {protocol.label(design.reference)}."
    if protocol.ratings:
        scale = "in categories" if protocol.scale == "likert" else "on a continuous scale"
        yield f"Stimuli were rated {scale} ({listed(r.criterion for r in protocol.ratings)})."
    if protocol.preferences:
        criteria = listed(preference.criterion for preference in protocol.preferences)
        yield f"Pairs were compared {COMPARISONS[protocol.comparison]} ({criteria})."
    if timing.rest:
        yield f"Rests of {timing.rest:g} s were enforced."


def _simulation(protocol: Protocol) -> str:
    model = protocol.simulation
    effects = listed(f"{protocol.label(name)} {size:+g}" for name, size in model.effects.items())
    return (
        "No person took part. The answers came from modelled observers, whose effects were inputs: "
        f"{effects.replace(' -', ' −') or 'none'}, in steps of a five-point scale. The standard "
        f"deviations were {model.bias:g} for a subject's bias, {model.taste:g} for their taste for "
        f"a condition, and {model.noise:g} for a single judgement."
    )


def _statistics(study: Study) -> Iterator[str]:
    yield (
        "The subject was the unit of analysis, and tests were two-sided at the 5% level, with "
        "Holm's correction within each criterion."
    )
    if study.primary:
        pairs = (f"{study.label(a)} against {study.label(b)}" for a, b in study.primary)
        yield f"The protocol named as primary {listed(pairs)}."
    if len(study.votes):
        yield from (TESTS[form] for form in {scale.categories for scale in study.scales.values()})
        yield "Their confidence intervals are Student's, over the subjects' means."
        if study.reject:
            yield "Subjects rejected by ITU-R BT.500's screening were left out of the ratings."
        else:
            yield "No subject was left out for their votes."
        yield (
            "Bias and inconsistency were estimated by alternating projection (Li, Bampis, Janowski "
            "and Katsavounidis 2020)."
        )
    if len(study.choices):
        yield (
            "Preferences were tested by permuting the sign of each subject's net preference. They "
            "were scaled by Thurstone's case V, with ties split equally, a Gaussian prior of "
            f"{PRIOR_SD:g} JOD on differences, and intervals from {RESAMPLES:,} resamples of the "
            "subjects."
        )
