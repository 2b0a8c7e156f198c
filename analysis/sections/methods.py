"""A methods section, written from what the journals say was done."""

from collections import Counter

from analysis.parts import Section
from analysis.sections.participants import noun
from analysis.stats.scaling import PRIOR_SD, RESAMPLES
from analysis.study import Study
from analysis.words import count, interval, listed
from protocols.condition import Condition
from protocols.protocol import Protocol
from protocols.records import Resumed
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
SOFTWARE = ("stereostudy", "psychopy", "psychopy-lib")


def describe_methods(study: Study) -> Section:
    section = Section("Methods")
    if protocol := study.protocol:
        section.add(_apparatus(study), _stimuli(protocol), _procedure(protocol))
        if study.kind == "simulated":
            section.add(_simulation(protocol))
    section.add(_statistics(study))
    return section


def _apparatus(study: Study) -> str:
    headers = [journal.header for journal in study.journals]
    sittings = [
        (journal.header.subject, record)
        for journal in study.journals
        for record in (journal.header, *journal.of(Resumed))
    ]
    used = Counter(text for _, text in dict.fromkeys((s, _station(r.station)) for s, r in sittings))
    rigs = [
        text + (f" ({count(n, noun(study))})" if len(used) > 1 else "") for text, n in used.items()
    ]
    software = sorted(
        {
            f"{name} {version}"
            for _, r in sittings
            for name, version in r.software.items()
            if name in SOFTWARE
        }
    )
    days = sorted(header.at[:10] for header in headers if header.at)
    verb = "were shown on" if study.kind == "real" else "were made for an assumed station:"
    sentences = [f"Stimuli {verb} {'; and on '.join(rigs)}."]
    if software:
        sentences.append(f"The software was {listed(software)}.")
    if days and study.kind != "simulated":
        span = f"on {days[0]}" if days[0] == days[-1] else f"from {days[0]} to {days[-1]}"
        sentences.append(f"Visits began {span}.")
    return " ".join(sentences)


def _station(station: Station) -> str:
    display, (width, height) = station.display, station.size_px
    mode = f"{display.glasses} anaglyph" if display.mode == "anaglyph" else display.mode
    return (
        f"a {mode} display of {width} × {height} pixels at {station.refresh_hz:g} Hz, with a picture "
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
        f"{listed(contents, 20)}, and {count(len(conditions), 'condition')}: {'; '.join(conditions)}."
    )
    if any(condition.camera == "dadc" for condition in protocol.conditions.values()):
        centre = {"centre": "the centre of the screen", "pointer": "the pointer"}
        text += (
            f" DADC's centre of attention was {centre.get(protocol.attention, protocol.attention)}."
        )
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


def _procedure(protocol: Protocol) -> str:
    design, timing = protocol.design, protocol.timing
    screening, limits = protocol.screening, protocol.calibration
    trials = len(protocol.items) * len(protocol.contents) * design.repeats
    scale = "in categories" if protocol.scale == "likert" else "on a continuous scale"
    order = {
        "williams": "followed Williams squares within blocks of one content",
        "shuffled": "was shuffled for each subject",
    }
    shown = (
        "The subject switched between A and B at will."
        if timing.variant == "I"
        else f"Each stimulus was shown {count(protocol.showings, 'time')} for {timing.presentation:g} s, "
        f"after {timing.grey:g} s of grey.".replace("1 time ", "once ", protocol.showings == 1)
    )
    sentences = {
        f"The method was {METHODS[protocol.method]}, following ITU-R BT.2021.": True,
        f"Subjects were screened with random-dot stereograms at {screening.disparity_arcsec:g}″, and "
        f"needed {screening.needed} right of {screening.trials} four-alternative trials, in at most "
        f"{count(screening.attempts, 'attempt')}.": screening.enabled,
        f"Stereo thresholds were measured by an adaptive staircase of {screening.threshold_trials} "
        "trials.": screening.threshold,
        f"Each set their own near and far limits of disparity, as the median of {limits.adjustments} "
        "adjustments of each.": limits.enabled,
        f"The limits of disparity were {interval(100 * limits.near, 100 * limits.far, 1)}% of the "
        "screen's width.": not limits.enabled,
        f"Each subject had {count(trials, 'trial')} in {count(design.visits, 'visit')}, whose order "
        f"{order[design.order]}{', with positions A and B balanced' * protocol.paired}.": True,
        f"Each visit opened with {count(design.practice, 'practice trial')}, not analysed.": design.practice,
        shown: True,
        f"{protocol.label(design.reference) if design.reference else ''} was the hidden reference.": design.reference,
        f"Stimuli were rated {scale} for {listed(r.criterion for r in protocol.ratings)}.": protocol.ratings,
        f"Pairs were compared for {listed(p.criterion for p in protocol.preferences)}, "
        f"{COMPARISONS[protocol.comparison]}.": protocol.preferences,
        f"Rests of {timing.rest:g} s were enforced.": timing.rest,
        "The Simulator Sickness Questionnaire was given before and after each visit.": protocol.participant.ssq,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)


def _simulation(protocol: Protocol) -> str:
    model = protocol.simulation
    effects = listed(f"{protocol.label(name)} {size:+g}" for name, size in model.effects.items())
    return (
        "No person took part. The answers came from modelled observers, whose effects were inputs: "
        f"{effects.replace(' -', ' −') or 'none'}, in steps of a five-point scale. The standard "
        f"deviations were {model.bias:g} for a subject's bias, {model.taste:g} for their taste for a "
        f"condition, and {model.noise:g} for a single judgement."
    )


def _statistics(study: Study) -> str:
    forms = {scale.categories for scale in study.scales.values()}
    primary = listed(f"{study.label(a)} against {study.label(b)}" for a, b in study.primary)
    sentences = {
        "The subject was the unit of analysis, and tests were two-sided at the 5% level, with "
        "Holm's correction within each criterion.": True,
        f"The protocol named as primary {primary}.": primary,
        "Confidence intervals of ratings are Student's, over the subjects' means.": forms,
        "Ratings in categories were compared by Friedman's test and Wilcoxon's signed-rank test.": True
        in forms,
        "Continuous ratings were compared by repeated-measures ANOVA with Greenhouse and Geisser's "
        "correction, and by paired t tests.": False in forms,
        "Subjects rejected by the screening of ITU-R BT.500 were left out of the ratings.": forms
        and study.reject,
        "No subject was left out for their votes.": forms and not study.reject,
        "Bias and inconsistency were estimated by alternating projection (Li, Bampis, Janowski and "
        "Katsavounidis 2020).": forms,
        "Preferences were tested by permuting the sign of each subject's net preference. They were "
        f"scaled by Thurstone's case V, with ties split equally, a Gaussian prior of {PRIOR_SD:g} JOD "
        f"on differences, and intervals from {RESAMPLES:,} resamples of the subjects.": len(
            study.choices
        ),
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
