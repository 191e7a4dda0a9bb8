"""The articles of SQuAD 1.1 and 2.0 JSON."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from keras_qa.data.examples import Gold, Paragraph, Question
from keras_qa.errors import UserError, first_problem
from keras_qa.storage import Path


class _Node(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Answer(_Node):
    text: str
    answer_start: int | None = None


class _Question(_Node):
    id: str | None = None
    question: str
    answers: list[_Answer] | None = None
    is_impossible: bool | None = None


class _Paragraph(_Node):
    context: str
    qas: list[_Question]


class _Article(_Node):
    title: str | None = None
    paragraphs: list[_Paragraph]


def read_articles(articles: list[Any], path: Path) -> Iterator[Paragraph]:
    for a, fields in enumerate(articles):
        try:
            article = _Article.model_validate(fields)
        except ValidationError as error:
            raise UserError(f"{path}, article data[{a}]: {first_problem(error)}") from error
        for p, paragraph in enumerate(article.paragraphs):
            questions = (_question(entry, f"{a}-{p}-{q}", path) for q, entry in enumerate(paragraph.qas))
            yield Paragraph(article.title or "", paragraph.context, tuple(questions))


def _question(entry: _Question, place: str, path: Path) -> Question:
    name = place if entry.id is None else entry.id
    answers = tuple(Gold(answer.text, answer.answer_start) for answer in entry.answers or [])
    if entry.is_impossible:
        if any(answer.text.strip() for answer in answers):
            raise UserError(
                f"{path}, question {name}: it has an answer, yet is_impossible is true. Remove one of them."
            )
        return Question(name, entry.question, ())
    unlabelled = entry.answers is None or (not answers and entry.is_impossible is False)
    return Question(name, entry.question, None if unlabelled else answers)
