"""The stages of `keras-qa run`."""

from collections.abc import Sequence

from beam_jobs.job import run_job
from beam_jobs.plan import plan_job
from beam_jobs.report import describe
from keras_qa import locks
from keras_qa.config.overrides import Changes
from keras_qa.config.recipe import Recipe
from keras_qa.data.examples import examples_of
from keras_qa.data.manifest import MANIFEST_FILE, Manifest, PreparedData
from keras_qa.errors import UserError
from keras_qa.evaluation.scores import stored_summary
from keras_qa.exporting.publish import publish
from keras_qa.inference.folder import ModelSource, open_folder
from keras_qa.inference.sources import training_settings
from keras_qa.runtime import choose_threads
from keras_qa.storage import Path
from keras_qa.training.run import RUN_FILE, RunRecord, run_identity, train_model
from keras_qa.training.team import refuse_cluster
from pipeline.ask import in_words, printable
from pipeline.gate import objection
from pipeline.history import stage_folder
from serving.client import Client
from serving.server import Server


def run_stages(
    source: ModelSource, recipe: Recipe, changes: Changes, out: Path, beam_arguments: Sequence[str], force: bool
) -> None:
    if Path(source.name).resolve() == (out / "model").resolve():
        raise UserError(f"This run would replace {source.name}, the model that it starts from. Choose another --out.")
    refuse_cluster("run")
    settings = training_settings(source, changes)
    choose_threads(settings.model.recurrent)  # before the first stage starts TensorFlow
    plan = plan_job(source, settings, recipe, beam_arguments)
    if plan.dry_run:
        raise UserError("A dry run writes no data to train on. Give --dry_run to `prepare`.")
    with locks.locked(out):
        with stage_folder(out / "data" / MANIFEST_FILE, Manifest, plan.identity) as folder:
            run_job(plan, folder)
        data = PreparedData.open(out / "data")
        print(describe(data.manifest), flush=True)

        with stage_folder(out / "model" / RUN_FILE, RunRecord, run_identity(source, settings, data)) as folder:
            train_model(source, settings, data, folder)
        model = open_folder(out / "model", str(out / "model"))
        print(stored_summary(model.info.scores), flush=True)

        if not force and (reason := objection(model, data, out / "export")):
            print(f"Not published: {reason}.", flush=True)
        else:
            print(f"Exported {publish([model], out / 'export')}", flush=True)
        _query(data, out / "export")


def _query(data: PreparedData, export: Path) -> None:
    """Asks the export one answerable validation question over REST."""
    with (server := Server(export)).in_background() as url, Client(url) as client:
        from keras_qa.data.records import read_records

        examples = list(examples_of(read_records(data.shards("dev")[:1])))
        question, context = next((example for example in examples if example.question.answers), examples[0])
        answer = client.ask(question.text, context)
    print(f"POST {client.url} (version {server.first_version})")
    print(f"  Question: {printable(question.text)}")
    print(f"  Expected: {printable(question.answers[0].text) if question.answers else 'no answer'}")
    print(f"  Answer:   {in_words(answer)}")
    print(f"Serve it with: keras-qa serve --export {export}")
