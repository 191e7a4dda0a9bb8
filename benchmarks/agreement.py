"""How often an imported checkpoint gives the answer that transformers gives.

    keras-qa predict --model hf://NAME --input DEV.json --out ours.json
    python benchmarks/agreement.py NAME DEV.json ours.json

It runs in an environment of its own, with `torch` and `transformers`. The peer reads as transformers' SQuAD example
does: windows of 384 pieces with a stride of 128, the best span of up to 30 pieces against the lowest null score.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

LONGEST = 30


def main(name: str, questions_file: str, predictions_file: str) -> None:
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModelForQuestionAnswering.from_pretrained(name)

    @torch.no_grad()
    def answer(question: str, context: str) -> str:
        options = {"max_length": 384, "stride": 128, "truncation": "only_second", "padding": True}
        windows = tokenizer(question, context, return_overflowing_tokens=True, return_tensors="pt", **options)
        logits = model(**{key: windows[key] for key in tokenizer.model_input_names})
        spans = []
        for window, start, end in zip(windows.encodings, logits.start_logits, logits.end_logits, strict=True):
            inside = torch.tensor([side == 1 for side in window.sequence_ids])
            legal = (inside[:, None] & inside).triu().tril(LONGEST - 1)
            scores = (start[:, None] + end).masked_fill(~legal, -torch.inf)
            first, last = divmod(int(scores.argmax()), len(scores))
            spans.append((float(scores.max()), context[window.offsets[first][0] : window.offsets[last][1]]))
        score, text = max(spans)
        return text.strip() if score >= (logits.start_logits[:, 0] + logits.end_logits[:, 0]).min() else ""

    ours = json.loads(Path(predictions_file).read_bytes())
    same = [
        answer(entry["question"], paragraph["context"]) == ours[entry["id"]]
        for article in json.loads(Path(questions_file).read_bytes())["data"]
        for paragraph in article["paragraphs"]
        for entry in paragraph["qas"]
    ]
    print(json.dumps({"model": name, "questions": len(same), "same_answer": sum(same)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
