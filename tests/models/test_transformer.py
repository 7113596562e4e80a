import json

import numpy as np
import polars as pl
import pytest
import torch
from hypothesis import given, strategies as st
from scipy.special import expit, logit
from transformers import pipeline

import hemicycle
from hemicycle.models.transformer import batching, precision
from hemicycle.models.transformer.presets import presets
from hemicycle.scoring.geometry import project
from networks import ARCHITECTURES, MAX_TOKENS, PUBLISHED_KEYS, PUBLISHED_LABELS, write_checkpoint
from samples import ENGLISH, LEFT, PARTIES, RECIPE, RIGHT

TEXTS = [LEFT, "Wir brauchen eine Vermögensteuer", f"{RIGHT} {LEFT} " * 3, RIGHT, RECIPE]

pytestmark = pytest.mark.filterwarnings("ignore:.*(zones|calibrated angles)")


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return write_checkpoint(tmp_path_factory.mktemp("tiny"))


def by_pipeline(folder, texts, labels=PUBLISHED_LABELS):
    found = pipeline("text-classification", str(folder), top_k=None)(texts, truncation=True)
    return np.array([[{s["label"]: s["score"] for s in r}[n] for n in labels] for r in found])


def approval(texts, model, **options):
    model = hemicycle.load_model(model, **options)
    return hemicycle.score(texts, model=model, min_political=0).select(PUBLISHED_KEYS).to_numpy()


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_truncated_scores_are_the_pipelines(architecture, tmp_path):
    expected = by_pipeline(write_checkpoint(tmp_path, architecture), TEXTS)
    assert np.ptp(expected, axis=0).min() > 0.02
    assert approval(TEXTS, tmp_path, truncate=True) == pytest.approx(expected, abs=1e-3)


def test_a_long_text_gets_the_mean_logits_of_its_windows(tiny):
    halves = [
        " ".join(text.replace(".", "").replace(",", "").split()[:15] * 4) for text in (LEFT, RIGHT)
    ]
    assert 60 < MAX_TOKENS < 120
    expected = expit(logit(by_pipeline(tiny, halves)).mean(axis=0))
    assert approval([" ".join(halves)], tiny)[0] == pytest.approx(expected, abs=1e-4)


def test_rows_without_a_position_keep_their_status(run, tiny):
    result = run("score", "--model", tiny, *(f"--text={t}" for t in (RECIPE, ENGLISH, " ", LEFT)))
    assert result.table["status"].to_list()[:3] == ["not_political", "other_language", "empty"]
    assert result.table["position"].is_not_null().to_list() == [False, False, False, True]
    assert "the paper's are used" in result.err


@pytest.mark.parametrize(
    ("name", "spd"),
    [("DeBERTa-large", -0.740914), ("gemma-2-2b", -0.480957), ("gemma-2-9b_v0.1", -0.598)],
)
def test_published_models_get_their_own_angles(name, spd, tmp_path):
    model = hemicycle.load_model(write_checkpoint(tmp_path / f"german_politic_direction_{name}"))
    assert model.angles["spd"] == spd
    assert any("paper's" in note for note in model.notes) == (spd == -0.598)
    scores = hemicycle.score(LEFT, model=model)
    expected = project(scores.select(PARTIES).to_numpy(), list(model.angles.values()))
    assert scores["position"].to_numpy() == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    "labels", [PUBLISHED_LABELS[:5], [*PUBLISHED_LABELS, "BSW"], [f"LABEL_{n}" for n in range(6)]]
)
def test_labels_that_do_not_fit_are_refused(labels, run, tmp_path):
    result = run("score", "--model", write_checkpoint(tmp_path, labels=labels), "-t", LEFT)
    assert (result.code, labels[-1] in result.err, "each once" in result.err) == (2, True, True)


def test_a_head_of_random_numbers_is_refused(run, tmp_path):
    write_checkpoint(tmp_path, labels=None, id2label=dict(enumerate(PUBLISHED_LABELS)))
    assert "no trained classifier" in run("score", "--model", tmp_path, "-t", LEFT).err


@pytest.mark.parametrize("labels", [["politic", "other"], ["other", "politic"]])
def test_a_filters_label_counts_by_name(labels, tmp_path):
    write_checkpoint(tmp_path, "deberta-v2", labels, problem_type=None)
    expected = by_pipeline(tmp_path, [LEFT, RECIPE], ["politic"]).ravel()
    scores = hemicycle.score([LEFT, RECIPE], filter=tmp_path, min_political=expected.mean())
    assert scores["political"].to_numpy() == pytest.approx(expected, abs=1e-3)
    assert scores["position"].is_not_null().to_list() == (expected > expected.mean()).tolist()


def test_remote_code_runs_only_when_asked(run, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", tmp_path / "modules")
    monkeypatch.syspath_prepend(tmp_path / "modules")
    folder, trace = write_checkpoint(tmp_path / "own"), tmp_path / "ran"
    expected = by_pipeline(folder, [LEFT])
    (folder / "own.py").write_text(
        "from transformers import XLMRobertaConfig, XLMRobertaForSequenceClassification\n"
        f"open({str(trace)!r}, 'w').close()\n"
        "class Config(XLMRobertaConfig):\n    model_type = 'own'\n"
        "class Network(XLMRobertaForSequenceClassification):\n    config_class = Config\n"
    )
    classes = {"AutoConfig": "own.Config", "AutoModelForSequenceClassification": "own.Network"}
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(
        json.dumps(config | {"model_type": "own", "auto_map": classes})
    )
    refused = run("score", "--model", folder, "-t", LEFT)
    assert (refused.code, "--trust-remote-code" in refused.err, trace.exists()) == (2, True, False)
    trusted = run("score", "--model", folder, "-t", LEFT, "--trust-remote-code")
    assert trusted.table.select(PUBLISHED_KEYS).to_numpy() == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("pooling", "trusted"), [("late", True), ("mean", False)])
def test_eurobert_runs_without_its_outdated_code(pooling, trusted, tmp_path):
    write_checkpoint(tmp_path, "eurobert", classifier_pooling=pooling, rope_theta=250_000)
    expected = by_pipeline(tmp_path, TEXTS)
    config = json.loads((tmp_path / "config.json").read_text())
    config |= {  # As transformers 4 and the model's own code wrote it.
        "auto_map": dict.fromkeys(["AutoConfig", "AutoModelForSequenceClassification"], "own.Old"),
        "clf_pooling": config.pop("classifier_pooling"),
        "rope_theta": config.pop("rope_parameters")["rope_theta"],
    }
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "own.py").write_text("raise KeyError('default')")
    found = approval(TEXTS, tmp_path, truncate=True, trust_remote_code=trusted)
    assert found == pytest.approx(expected, abs=1e-3)


def test_a_sentences_pull_is_the_move_from_leaving_it_out(tiny):
    first, second = RIGHT.split(". ")
    found = hemicycle.explain(RIGHT, model=tiny, min_political=0)
    whole, *alone = hemicycle.score([RIGHT, second, f"{first}."], model=tiny, min_political=0)[
        "position"
    ]
    assert found.position == pytest.approx(whole, abs=1e-5)
    assert found.sentences["pull"].to_list() == pytest.approx([whole - a for a in alone], abs=1e-5)


def test_sentences_that_were_cut_off_pull_nothing(tiny):
    model = hemicycle.load_model(tiny, truncate=True)
    pulls = hemicycle.explain(f"{LEFT} {RIGHT} " * 8, model=model).sentences["pull"]
    assert pulls[:4].ne(0).all()
    assert pulls[8:].eq(0).all()


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_small_batches_lose_and_change_no_row(suffix, run, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr("hemicycle.io.limits.HEAVY_BATCH_BYTES", 700)
    table, path = pl.DataFrame({"text": TEXTS * 9}).with_row_index("id"), tmp_path / f"in.{suffix}"
    getattr(table, f"write_{suffix}")(path)
    found = run("score", path, "--model", tiny, "--min-political", 0).table
    assert found["id"].to_list() == list(range(45))
    assert found.select(PUBLISHED_KEYS).to_numpy() == pytest.approx(
        approval(TEXTS * 9, tiny), abs=1e-5
    )


@given(st.lists(st.integers(1, 300)), st.integers(1, 1000))
def test_batches_cover_each_text_once_within_the_budget(lengths, budget):
    batches = list(batching.by_budget(lengths, lambda: budget))
    assert sorted(index for batch in batches for index in batch) == list(range(len(lengths)))
    assert all(len(b) == 1 or len(b) * max(lengths[i] for i in b) <= budget for b in batches)


def test_batches_are_halved_until_they_fit_the_memory():
    def forward(batch):
        if batch["input_ids"].numel() > 20:
            raise torch.OutOfMemoryError("CUDA out of memory")
        return batch["input_ids"].sum(dim=1, keepdim=True)

    runner = batching.BatchRunner(forward, 0, torch.device("cpu"))
    assert runner([[n] * 5 for n in range(50)]).ravel().tolist() == list(range(0, 250, 5))
    assert runner.budget <= 20
    with pytest.raises(hemicycle.HemicycleError, match="lacks the memory"):
        runner([[1] * 21])


@pytest.mark.parametrize(("tolerance", "is_halved"), [(0.04, True), (1e-9, False)])
def test_bfloat16_is_kept_only_where_it_is_harmless(tolerance, is_halved, tmp_path, monkeypatch):
    monkeypatch.setattr(batching, "has_fast_bfloat16", lambda _: True)
    monkeypatch.setattr(precision, "MAX_LOGIT_SHIFT", tolerance)
    write_checkpoint(tmp_path, hidden_size=256, intermediate_size=256, initializer_range=0.04)
    shift = np.abs(approval(TEXTS, tmp_path) - approval(TEXTS, tmp_path, float32=True)).max()
    assert (shift > 1e-5) == is_halved
    assert shift < 0.01


def test_a_missing_extra_names_the_command(run, tiny, monkeypatch):
    monkeypatch.setattr("hemicycle.errors.find_spec", lambda _: None)
    result = run("score", "--model", tiny, "--float32", "--truncate", "-t", LEFT)
    assert (result.code, '"torch>=' in result.err) == (2, True)


def test_the_papers_recipe_is_a_preset():
    schedule = presets().recipes["paper"].schedule
    assert (schedule.learning_rate, schedule.weight_decay, schedule.batch_size) == (5e-5, 0.01, 512)
    assert (schedule.stop_after, schedule.epochs, schedule.lora_rank) == (4, 8, 0)


def test_a_checkpoint_may_be_named_by_a_relative_path(run, tiny, monkeypatch):
    monkeypatch.chdir(tiny.parent)
    relative, absolute = (run("score", "--model", path, "-t", LEFT) for path in (tiny.name, tiny))
    assert (relative.code, relative.out) == (0, absolute.out), relative.err
