"""Consent, and the forms about the participant."""

from experiment.participant import Page, Row
from experiment.sitting import Excused, Sitting
from protocols.questionnaires import SYMPTOMS
from protocols.records import Consent, Form
from protocols.steps import Questionnaire


def seek_consent(sitting: Sitting) -> None:
    words = sitting.words
    if not sitting.journal.of(Consent):
        for text in sitting.protocol.participant.consent:
            sitting.participant.read(words.consent, text)
        row = Row(words.consent_question, (words.agree, words.decline))
        (answer,) = sitting.participant.fill(Page(words.consent, (row,)))
        sitting.journal.append(Consent(agreed=answer == 0))
    if not sitting.journal.of(Consent)[0].agreed:
        raise Excused("declined", words.declined)


def ask(sitting: Sitting, step: Questionnaire) -> None:
    answers = dict(zip(step.names, _answers(sitting, step), strict=True))
    sitting.journal.append(Form(form=step.form, answers=answers))


def _answers(sitting: Sitting, step: Questionnaire) -> list[int | str]:
    words, participant = sitting.words, sitting.participant
    if step.form == "comments":
        return [participant.write("", words.comments)]
    if step.form == "demographics":
        (asked,) = (q for q in sitting.protocol.participant.demographics if q.name in step.names)
        if not asked.choices:
            return [participant.write(words.about_you, asked.question)]
        (choice,) = participant.fill(Page(words.about_you, (Row(asked.question, asked.choices),)))
        return [asked.choices[choice]]
    symptoms = dict(zip(SYMPTOMS, words.symptoms, strict=True))
    rows = tuple(Row(symptoms[name], words.severities) for name in step.names)
    return [*participant.fill(Page(words.ssq, rows))]
