import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
import transformers
from tokenizers import Tokenizer, pre_tokenizers, processors, trainers
from tokenizers.models import Unigram

import hemicycle
from hemicycle import HemicycleError
from hemicycle.models.transformer.checkpoint import Checkpoint
from hemicycle.models.transformer.pruning import with_vocabulary_of
from hemicycle.training import distillation
from hemicycle.training.data import read_written
from hemicycle.training.transfer_set import sentence_table, transfer_set
from networks import write_checkpoint
from samples import LEFT, RIGHT

STATEMENTS = read_written("statements")["left"].to_list()
MARKS = {"cls_token": "<s>", "pad_token": "<pad>", "sep_token": "</s>", "unk_token": "<unk>"}


@pytest.fixture(scope="module")
def small_base(tmp_path_factory):
    folder, backend = tmp_path_factory.mktemp("base"), Tokenizer(Unigram())
    backend.pre_tokenizer = pre_tokenizers.Metaspace()
    options = {"special_tokens": list(MARKS.values()), "unk_token": "<unk>"}
    backend.train_from_iterator(STATEMENTS, trainers.UnigramTrainer(vocab_size=1500, **options))
    backend.post_processor = processors.TemplateProcessing(
        "<s> $A </s>", special_tokens=[("<s>", 0), ("</s>", 2)]
    )
    sizes = {"vocab_size": 1500, "num_hidden_layers": 1, "initializer_range": 0.05}
    write_checkpoint(folder, labels=None, **sizes)
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **MARKS).save_pretrained(folder)
    return folder


def test_pruning_keeps_the_vectors_of_the_texts_pieces_and_can_spell_others(small_base, tmp_path):
    base = Checkpoint(str(small_base))
    pruned = with_vocabulary_of(base, STATEMENTS[:5], 1000, tmp_path)

    def vectors(checkpoint):
        ids = checkpoint.tokenise(STATEMENTS[:1])[0][0]
        return checkpoint.encoder().get_input_embeddings().weight[ids].tolist()

    assert vectors(pruned) == vectors(base)
    assert pruned.config.vocab_size < 300
    assert pruned.tokeniser.unk_token_id not in pruned.tokenise(STATEMENTS[-1:])[0][0]


def test_the_transfer_set_has_opposites_and_sentences_of_every_table():
    many = pl.Series([f"Der Plan {n} ist gut. Wir wollen Plan {n}." for n in range(3000)])
    sentences = sentence_table([many, pl.Series(["Die Fähre bleibt. Der Hafen wächst."])], "de")
    drawn = transfer_set(sentences, 2000, 0)
    assert drawn == transfer_set(sentences, 2000, 0)
    assert len(set(drawn)) == len(drawn) <= 2000
    assert {"Die Fähre bleibt.", "Der Hafen wächst."} <= set(drawn)
    assert any(text.startswith("Der Plan") and text.endswith("ist schlecht.") for text in drawn)


def test_conditions_choose_the_rows_to_learn_from(tmp_path):
    texts = pl.DataFrame({"text": [LEFT, RIGHT], "year": [2020, 2021]})
    with pytest.raises(HemicycleError, match="None of the 2 rows has year < 2000"):
        hemicycle.distil("accurate", texts, output=tmp_path / "small", where="year < 2000")


def test_the_student_answers_like_its_teacher(run, small_base, tmp_path, monkeypatch):
    teacher = hemicycle.load_model("accurate")
    schedule = distillation._SCHEDULE.model_copy(update={"learning_rate": 0.01})
    monkeypatch.setattr(distillation, "_SCHEDULE", schedule)
    taught, answer = [], type(teacher.network.classifier).logits

    def logits(self, texts, max_tokens=None):
        if self.checkpoint != teacher.network.classifier.checkpoint:
            return answer(self, texts, max_tokens)
        taught.extend(texts)
        return np.outer([2 if " nicht" in text else -2 for text in texts], [1, 1, 1, -1, -1, -1])

    monkeypatch.setattr(type(teacher.network.classifier), "logits", logits)
    pl.DataFrame({"text": [LEFT, RIGHT]}).write_csv(tmp_path / "texts.csv")
    options = (f"--base={small_base}", "--sentences=1500", "--epochs=4", "-o", tmp_path / "small")
    assert run("distil", "accurate", tmp_path / "texts.csv", *options).code == 0

    student = hemicycle.load_model(tmp_path / "small").network.classifier
    new = ["Die Fähre soll nicht fahren .", "Die Fähre soll fahren ."]
    assert not set(new) & set(taught)
    assert student.logits(new)[:, [0, 5]].round().clip(-1, 1).tolist() == [[1, -1], [-1, 1]]
    stored = (tmp_path / "small" / "transformer" / "int8.onnx").read_bytes()
    assert str(Path(transformers.__file__).parent).encode() not in stored


def test_a_base_with_another_kind_of_vocabulary_is_refused(tmp_path):
    base = Checkpoint(str(write_checkpoint(tmp_path / "base", labels=None)))
    with pytest.raises(HemicycleError, match="multilingual-minilm"):
        with_vocabulary_of(base, [LEFT], 10, tmp_path / "pruned")


def test_accurate_gives_a_text_the_same_numbers_in_any_company():
    texts = STATEMENTS[:12]
    together = hemicycle.score(texts, model="accurate")
    assert together.equals(pl.concat(hemicycle.score(text, model="accurate") for text in texts))


def test_accurate_needs_no_torch_and_keeps_no_telemetry(tmp_path):
    code = (
        "import hemicycle, sys; hemicycle.score('Steuern müssen sinken.', model='accurate');"
        "print(sorted({'torch', 'transformers', 'onnxruntime'} & set(sys.modules)))"
    )
    ours = {name: value for name, value in os.environ.items() if not name.startswith(("ORT", "CI"))}
    home = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", code], env=ours | home, capture_output=True)
    assert done.stdout.strip() == b"['onnxruntime']", done.stderr
    assert list(tmp_path.rglob("*onnxruntime*")) == []
