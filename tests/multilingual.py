"""Small tables and an encoder from which a multilingual model trains in seconds."""

import polars as pl
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from hemicycle.scoring.dimensions import DIMENSIONS
from hemicycle.training.multilingual import concepts, examples, sources

LANGUAGE_OF = {"gb": "en", "fr": "fr", "es": "es"}
POSITIONS = (-0.8, -0.4, 0.0, 0.4, 0.8)
CODES = {"economic": ("504", "401"), "cultural": ("604", "603"), "eu": ("108", "110")}


def write_sources(folder, monkeypatch):
    """Each party mixes the two sides' sentences according to its position."""
    statements = examples.own_statements().filter(
        pl.col("language").is_in(LANGUAGE_OF.values()), kind="sentence"
    )
    for module in (sources, examples):
        monkeypatch.setattr(module, "own_statements", lambda: statements)
    monkeypatch.setattr(concepts, "_LEVELS", {50: 0.5, 1500: 1.0})
    texts, coded = [], []
    for country, language in LANGUAGE_OF.items():
        own = statements.filter(language=language)
        for number, position in enumerate(POSITIONS):
            counts = {side: round(50 * (1 + side * position)) for side in (-1, 1)}
            rows = pl.concat(own.filter(side=s).sample(n, seed=number) for s, n in counts.items())
            party = {"language": language, "country": country, "party": f"{country} {number}"}
            texts.append(
                party
                | {"text": " ".join(rows["text"]), "year": 2020, "genre": "programme"}
                | {"government": number % 2 == 0}
                | dict.fromkeys(DIMENSIONS, position)
            )
            coded += [
                party
                | {"text": text, "cmp_code": CODES[name][side > 0], "document": party["party"]}
                for text, name, side in rows.select("text", "dimension", "side").iter_rows()
                if name in CODES
            ]
    # Lines of one section are no translations, but they say much the same.
    alike = statements.with_columns(
        id=pl.int_range(pl.len()).over("language"), source=pl.lit("own")
    )
    pl.DataFrame(texts).write_parquet(folder / "texts.parquet")
    pl.DataFrame(coded).write_parquet(folder / "coded.parquet")
    alike.select("text", "language", "source", "id").write_parquet(folder / "translations.parquet")
    _write_encoder(folder / "my-encoder", statements["text"])


def _write_encoder(folder, texts):
    words = texts.str.to_lowercase().str.extract_all(r"\w+").explode().unique().sort()
    vocabulary = {word: at for at, word in enumerate(["[PAD]", "[UNK]", "[CLS]", *words])}
    backend = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.post_processor = processors.TemplateProcessing("[CLS] $A", None, [("[CLS]", 2)])
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 2}
    config = transformers.BertConfig(
        vocab_size=len(vocabulary), num_hidden_layers=1, initializer_range=0.1, **sizes
    )
    transformers.BertModel(config).save_pretrained(folder)
