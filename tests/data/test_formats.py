"""Every format, as people really save it, gives the questions of the clean file."""

import csv
import datetime
import gzip
import io
import json
import zipfile

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from keras_qa import UserError
from keras_qa.data import files
from keras_qa.data.alignment import align
from keras_qa.data.examples import Gold, Paragraph, Question
from keras_qa.data.sources import read_paragraphs

CONTEXT = 'Zoë, "the keeper", has\n12 hives; 25% are new.'
EXPECTED = [
    Paragraph(
        "",
        CONTEXT,
        (
            Question("1", "How many?", (Gold("12", 23),)),
            Question("2", "What share?", (Gold("25%", 33),)),
            Question("3", "Why?", ()),
        ),
    )
]
TABLE = [
    ["id", "question", "context", "answer", "answer_start", "is_impossible"],
    [1, "How many?", CONTEXT, 12, 23, False],
    [2, "What share?", CONTEXT, "25%", "33", ""],
    [3, "Why?", CONTEXT, "", "", "TRUE"],
]
UNTIDY = [["My questions, May"], [], [" ID", "Question ", "CONTEXT", "Answer", "Answer Start", "Is-Impossible"]]
UNTIDY += [TABLE[1], [], [""] * 6, TABLE[0], *TABLE[2:], ["Total"]]
RECORDS = [
    {"id": q.id, "question": q.text, "context": CONTEXT}
    | {"answers": {"text": [gold.text for gold in q.answers], "answer_start": [gold.start for gold in q.answers]}}
    for q in EXPECTED[0].questions
]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS).encode()


def delimited(rows, encoding="utf-8", **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def zipped(members):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return content.getvalue()


def workbook(*sheets, edit=lambda sheet: None):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.rows for cell in row if cell.value == "25%"):
            cell.value, cell.number_format = 0.25, "0%"
        edit(sheet)
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(records):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), content := io.BytesIO())
    return content.getvalue()


def task(number, text, *annotations):
    return {"id": number, "data": {"question": text, "text": CONTEXT}, "annotations": list(annotations)}


def span(start, end, **value):
    return {"result": [{"type": "labels", "value": {"start": start, "end": end, "labels": ["Answer"], **value}}]}


TASKS = [
    task(1, "How many?", span(0, 3) | {"was_cancelled": True}, span(23, 25, text="12")),
    task(2, "What share?", span(33, 36)),
    task(3, "Why?", {"result": []}),
]
SAVED = {
    "clean.csv": delimited(TABLE),
    "excel.CSV": b"sep=;\r\n" + delimited(UNTIDY, delimiter=";"),
    "marked.csv": delimited(UNTIDY, "utf-8-sig", quoting=csv.QUOTE_ALL),
    "pandas.csv": delimited([["", *TABLE[0]], [0, *TABLE[1][:3], 12.0, 23.0, 0], *([9, *row] for row in TABLE[2:])]),
    "packed.tsv.gz": gzip.compress(delimited(TABLE, delimiter="\t")),
    "book.xlsx": workbook([["Notes"]], UNTIDY, TABLE[:1]),
    "rows.jsonl": b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
    "lines.json": LINES,
    "list.json": json.dumps(RECORDS).encode(),
    "rows.parquet": parquet(RECORDS),
    "flattened.parquet": parquet(
        [{f"answers.{k}": v for k, v in r.pop("answers").items()} | r for r in map(dict, RECORDS)]
    ),
    "finder.csv.zip": zipped({"q/": b"", "q/q.csv": delimited(TABLE), "__MACOSX/._q.csv": b"?"}),
    "explorer.zip": zipped({"explorer.CSV": delimited(TABLE)}),
    "renamed.csv.zip": zipped({"export-v2.0": delimited(TABLE)}),
    "label-studio.json": json.dumps(TASKS).encode(),
}


def read(folder, name, content, **options):
    (folder / name).write_bytes(content)
    return list(read_paragraphs(str(folder / name), **options))


@pytest.mark.parametrize("name", SAVED)
def test_each_way_of_saving_gives_the_same_questions(tmp_path, name):
    assert read(tmp_path, name, SAVED[name]) == EXPECTED


def test_cancelled_and_untouched_tasks_have_no_label(tmp_path):
    tasks = [task(1, "Who?"), task(2, "Who?", span(0, 3) | {"was_cancelled": True})]
    assert [q.answers for q in read(tmp_path, "t.json", json.dumps(tasks).encode())[0].questions] == [None, None]


@pytest.mark.parametrize(
    ("value", "answers"),
    [
        ({"start": 9, "end": 11, "text": "Bo"}, (Gold("Bo", 5),)),  # in UTF-16 units
        ({"start": 12, "end": 19, "text": "Bo\\nBerg"}, (Gold("Bo\nBerg", 12),)),
        ({"text": ["Berg"]}, (Gold("Berg", None),)),
        ({"choices": ["No answer"]}, ()),
        ({"choices": ["Bad question"]}, None),
    ],
)
def test_each_kind_of_label_studio_result(tmp_path, value, answers):
    tasks = [
        {
            "data": {"question": "Who?", "Text": "🐝🐝🐝🐝 Bo met Bo\nBerg."},
            "annotations": [{"result": [{"value": value}]}],
        }
    ]
    assert read(tmp_path, "t.json", json.dumps(tasks).encode())[0].questions[0].answers == answers


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (5.5, '"$"#,##0.00_);[Red]\\("$"#,##0.00\\)', "$5.50"),
        (1200, "#,##0", "1,200"),
        (7, "000", "007"),
        (0.125, "0.00%", "12.50%"),
        (25, '0"%"', "25%"),
        (-3, "0\\ [$€-407]", "-3 €"),
        (1e-3, "General", "0.001"),
    ],
)
def test_a_workbook_s_numbers_and_merged_cells_are_read_as_shown(tmp_path, value, number_format, shown):
    def edit(sheet):
        sheet["C3"].number_format = number_format
        sheet.merge_cells("B2:B3")

    rows = [["question", "context", "answer"], ["Who?", "Ida_x000D_\npaid.", "Ida"], ["What?", None, value, "a note"]]
    (paragraph,) = read(tmp_path, "q.xlsx", workbook(rows, edit=edit))
    assert (paragraph.context, paragraph.questions[1].answers[0].text) == ("Ida\r\npaid.", shown)


def test_in_an_unquoted_tsv_a_quote_is_a_character(tmp_path):
    contexts = '"We row, said Ida.', '"Ida" rows.', 'Ida is 12"'
    content = "question\tcontext\tanswer\n" + "".join(f"Who?\t{context}\tIda\n" for context in contexts)
    assert tuple(paragraph.context for paragraph in read(tmp_path, "q.tsv", content.encode())) == contexts


@pytest.mark.parametrize(("meaning", "answers"), [("unanswerable", ()), ("unlabelled", None)])
def test_an_option_says_what_a_blank_answer_means(tmp_path, meaning, answers):
    (paragraph,) = read(tmp_path, "q.csv", b"question, context, answer\n\nWho?, Ida rows.,\n", blank_answers=meaning)
    assert paragraph == Paragraph("", "Ida rows.", (Question("1", "Who?", answers),))


HEADER = b"question,context,answer\n"
BROKEN = [
    ("q.csv", HEADER + b"Who?,Ida rows.,Ida\nWhy?,Ida rows.,\n", "row 3: .*--blank-answers"),
    ("q.csv", HEADER + b"Who?,Ida, Bo row.,Ida\n", "row 2: it has 4 cells"),
    ("q.csv", HEADER + b'Who?,"Ida rows.,Ida\nWhy?,Rain.,Rain\n', "row 2: its quotes"),
    ("q.csv", HEADER + "Who?,Zoë rows.,Zoë\n".encode("latin-1"), "line 2: not UTF-8"),
    ("q.csv", b"question,context,answer,Answer\na,b,b,c\n", "two columns"),
    ("q.csv", b"question,text\n", "no header row"),
    ("q.csv", delimited([TABLE[0], [1, "Who?", "Ida", "Ida", "first", ""]]), "row 2: its answer_start is 'first'"),
    ("q.csv", delimited([TABLE[0], [1, "Who?", "Ida", "Ida", 0, "yes"]]), "row 2: it has an answer, yet"),
    ("q.xlsx", workbook([TABLE[0], [1, "When?", "On 1 May.", datetime.date(1990, 5, 1)]]), "row 2: .* datetime"),
    ("q.xlsx", workbook(TABLE, TABLE), "several sheets"),
    ("q.xlsx", workbook([TABLE[0], [1, "Who?", "Ida rows.", "=LEFT(C2,3)"]]), "row 2: a formula"),
    ("q.csv", delimited([TABLE[0], [1, "Who?", "Ida", {"text": ["Ida"]}]]), "row 2: .*JSON Lines or Parquet"),
    ("q.jsonl", LINES.decode().encode("utf-16"), "UTF-16"),
    ("q.json", b'{"question": {"0": "Who?"}, "context": {"0": "Ida"}}', "orient"),
    ("q.xlsx", HEADER, "not an xlsx"),
    ("q.jsonl", LINES + b'{"question": "Who?"}', "line 4: it has no context"),
    ("q.parquet", parquet(RECORDS)[:-9], "not a whole Parquet"),
    ("q.docx", b"", "ends in one of"),
]


@pytest.mark.parametrize(("name", "content", "message"), BROKEN, ids=[case[2] for case in BROKEN])
def test_what_is_broken_or_ambiguous_is_named(tmp_path, name, content, message):
    with pytest.raises(UserError, match=f"{name}.*{message}"):
        read(tmp_path, name, content)


@pytest.mark.parametrize(("name", "pack"), [("q.json", bytes), ("q.json.gz", gzip.compress)])
def test_json_past_the_limit_is_pointed_to_the_formats_that_stream(tmp_path, monkeypatch, name, pack):
    monkeypatch.setattr(files, "MAX_JSON_BYTES", 400)
    with pytest.raises(UserError, match="JSON Lines, Parquet or CSV"):
        read(tmp_path, name, pack(SAVED["list.json"]))
    assert read(tmp_path, name, pack(LINES)) == EXPECTED


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("ab 1", max_size=4),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "answer_start"]), inner),
)
RECORD = st.fixed_dictionaries({"question": JSON, "context": st.text("ab 1"), "answers": JSON}, optional={"id": JSON})


@given(
    st.tuples(st.just("q.tsv"), st.text('ab \t"\n').map(lambda text: HEADER.replace(b",", b"\t") + text.encode()))
    | st.tuples(st.just("q.csv"), st.text('ab ,;"\n\r\0é').map(lambda text: HEADER + text.encode()))
    | st.tuples(st.just("q.jsonl"), RECORD.map(lambda record: json.dumps(record).encode()))
    | st.tuples(st.sampled_from(["q.json", "q.tsv", "q.xlsx", "q.parquet", "q.csv.gz"]), st.binary())
)
def test_any_file_gives_true_slices_or_a_clear_error(tmp_path_factory, file):
    try:
        paragraphs = read(tmp_path_factory.getbasetemp(), *file, blank_answers="unanswerable")
    except UserError as error:
        assert file[0] in str(error)
        return
    for _, context, questions in paragraphs:
        for aligned in (align(question, context) for question in questions):
            if aligned.question.answers and not aligned.skipped:
                assert context[slice(*aligned.question.span)] == aligned.question.answers[0].text


@given(
    st.text(),
    st.text(min_size=1).filter(str.strip),
    st.text(),
    st.sampled_from(["q.csv", "q.tsv", "q.jsonl", "q.json", "q.parquet"]),
)
def test_any_text_comes_back_untouched_with_its_answer_in_place(tmp_path_factory, before, answer, after, name):
    context = f"x{before}{answer}{after}"
    record = {"question": "Who?", "context": context, "answer": answer, "answer_start": 1 + len(before)}
    content = {
        "q.csv": delimited([record, record.values()]),
        "q.tsv": delimited([record, record.values()], delimiter="\t"),
        "q.jsonl": json.dumps(record).encode(),
        "q.json": json.dumps([record]).encode(),
        "q.parquet": parquet([record]),
    }
    (paragraph,) = read(tmp_path_factory.getbasetemp(), name, content[name])
    start, end = align(paragraph.questions[0], paragraph.context).question.span
    assert paragraph.context == context and context[start:end] == answer.strip() and start > len(before)


def test_a_packed_workbook_is_refused_by_name(tmp_path):
    with pytest.raises(UserError, match=r"holds q\.xlsx.*Unpack it"):
        read(tmp_path, "q.zip", zipped({"q.xlsx": workbook(TABLE)}))
