import json

import numpy as np
import pytest
from playwright.sync_api import expect

from keras_qa.data.examples import Example, Gold, Question
from keras_qa.evaluation.report import analysis
from keras_qa.evaluation.systems import System
from tests.browser import browser_page
from tests.helpers import SAMPLE, question, refusal, succeeds, write_squad


@pytest.mark.parametrize(
    ("text", "kind"), [("To whom did it go, and why?", "who"), ("In WHICH year?", "which"), ("Name a show.", "other")]
)
def test_the_first_question_word_is_the_type(text, kind):
    assert analysis.question_type(text) == kind


def test_intervals_resample_whole_articles_alike_for_every_system():
    examples = [Example(Question("", "?", ()), f"{n}") for n in range(400)]
    right = np.broadcast_to((np.arange(400) < 200)[:, None], (2, 400, 3)).astype(float)
    spreads = []
    for size in (1, 40):
        samples, articles, _ = analysis.resampled(right, examples, {f"{n}": f"T{n // size}" for n in range(400)})
        assert articles == 400 // size and (samples[:, 0] == samples[:, 1]).all()
        spreads.append(samples[:, 0, 1].std())
    assert spreads == pytest.approx([50 / 400**0.5, 50 / 10**0.5], rel=0.1)


@pytest.mark.parametrize(("titles", "said"), [("ABCDEE", "5 articles"), ("AAABBB", "6 contexts"), ("AB", "too few")])
def test_the_page_says_what_was_resampled_and_uses_a_file_s_confidences(tmp_path, titles, said):
    asked = write_squad(tmp_path / "q.json", {f"{n}": [question(f"{n}")] for n in range(len(titles))}, titles)
    (tmp_path / "p.csv").write_text("ID;Answer;start;confidence\n;;;\n" + "".join(f"{n};;-1;0.75\n" for n in range(6)))
    printed = succeeds(
        "evaluate", "--input", asked, "--predictions", tmp_path / "p.csv", "--json", "--report", tmp_path / "r.html"
    )
    assert json.loads(printed.stdout)["ece"] == 0.25
    page = (tmp_path / "r.html").read_text()
    assert said in page and ("100.0 to 100.0" in page) == (said != "too few")


def test_the_threshold_curve_and_the_table_of_abstentions():
    examples = [Example(Question("", "?", golds), "Ida") for golds in ((Gold("Ida", 0),), (), ())]
    system = System("", {}, ["", "", None], null_scores=np.array([1, 2, 0]), best_spans=["Ida"] * 3)
    assert analysis.threshold_curve(system, examples, np.array([0, 1, 2])) == pytest.approx([100 / 3, 200 / 3, 100 / 3])
    assert analysis.abstention_table(system, examples) == [[0, 1], [0, 1]]


def test_two_models_and_their_vote_stand_side_by_side(model, tmp_path):
    report = tmp_path / "report.html"
    command = "evaluate", "--input", SAMPLE, "--model", model, "--model", model, "--json", "--report", report
    scores = json.loads(succeeds(*command).stdout)
    page = report.read_text("utf-8")
    assert page.count(f"<b>{scores['f1']:.1f}</b>") >= 3 and page.count("<polyline") == 6 and "their vote" in page
    report.write_text("<p>Mine</p>")
    assert "not a report" in refusal(*command)


@pytest.mark.full
def test_errors_are_filtered_and_highlighted_and_text_stays_text(tmp_path):
    context = "🐝🐝 </script><script>document.title = 'ran'</script> Ida Berg rows to Visby."
    asked = [question("Who <b>rows</b>?", "Ida Berg", 0, id="a"), question("Why?", id="b"), question("How?", id="c")]
    (tmp_path / "p.json").write_text('{"a": "Berg rows", "b": "Visby", "c": ""}')
    files = "--input", write_squad(tmp_path / "q.json", {context: asked}), "--predictions", tmp_path / "p.json"
    succeeds("evaluate", *files, "--report", tmp_path / "report.html")
    with browser_page((tmp_path / "report.html").as_uri()) as page:
        expect(page.locator("article")).to_have_count(2)
        page.get_by_label("Kind of error").select_option("partly right")
        expect(page.locator("article b")).to_have_text(["Who <b>rows</b>?"])
        expect(page.locator("article .text")).to_have_text(context)
        spans = ["".join(page.locator(f"article .{name}").all_text_contents()) for name in ("gold", "predicted")]
        assert spans == ["Ida Berg", "Berg rows"] and page.title() == "Scores on q.json"
        page.get_by_label("Search").fill("visby")
        expect(page.locator("#count")).to_have_text("0 errors")
