"""Write folders as labs keep them, with made-up rows and random weights.

dialects/  Parquet splits, raw text and a tagger for each country, and an older model
tagger/    one model, as Trainer leaves it
nli/       laid out as facebook/xnli, with a README that has configurations of its own
news/      laid out as masakhane/masakhanews
web/       laid out as allenai/c4
reviews/   one dataset with no regions, as push_to_hub leaves it
"""
import gzip
import itertools
import json
import pathlib
import random

import datasets
import tokenizers
import torch
import transformers

rng = random.Random(1)
torch.manual_seed(1)
ids = itertools.count()
WORDS = [c + v for c in "bdfklmnrst" for v in "aeiou"]
FEATURES = datasets.Features(
    id=datasets.Value("int64"), text=datasets.Value("string"), label=datasets.ClassLabel(names=["no", "yes"]))
CARD = "---\nlanguage: [ar]\nlicense: apache-2.0\n%s---\n\n# %s\n\nMade up for a test.\n"


def place(name):
    path = pathlib.Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def rows(count):
    return [{"id": next(ids), "text": " ".join(rng.choices(WORDS, k=9)), "label": rng.randrange(2)} for _ in range(count)]


def json_lines(count):
    return "".join(json.dumps(row) + "\n" for row in rows(count))


def write_splits(folder, train_shards):
    for split, count, shards in [("train", 20, train_shards), ("validation", 5, 1), ("test", 4, 1)]:
        for i in range(shards):
            table = datasets.Dataset.from_list(rows(count), features=FEATURES)
            table.to_parquet(place(f"{folder}/{split}-{i:05}-of-{shards:05}.parquet"))


def make_tokenizer():
    special = {"pad_token": "[PAD]", "unk_token": "[UNK]"}
    vocabulary = {token: i for i, token in enumerate([*special.values(), *WORDS])}
    inner = tokenizers.Tokenizer(tokenizers.models.WordPiece(vocabulary, unk_token="[UNK]"))
    inner.pre_tokenizer = tokenizers.pre_tokenizers.BertPreTokenizer()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=inner, **special)


def write_tagger(folder):
    config = transformers.BertConfig(vocab_size=len(tokenizer), hidden_size=16, num_hidden_layers=1, num_attention_heads=2,
                                     intermediate_size=32, max_position_embeddings=32, id2label={0: "NOUN", 1: "VERB"})
    model = transformers.BertForTokenClassification(config)
    model.save_pretrained(folder, max_shard_size=model.get_memory_footprint() // 2)
    tokenizer.save_pretrained(folder)
    place(f"{folder}/README.md").write_text(CARD % ("", folder))
    return model


def write_neutralizer(folder):
    config = transformers.T5Config(vocab_size=len(tokenizer), d_model=16, d_kv=8, d_ff=32, num_layers=1, num_heads=2,
                                   decoder_start_token_id=0, architectures=["T5ForConditionalGeneration"])
    config.save_pretrained(folder)
    torch.save(transformers.T5ForConditionalGeneration(config).state_dict(), f"{folder}/pytorch_model.bin")
    tokenizer.save_pretrained(folder)


datasets.disable_progress_bars()
tokenizer = make_tokenizer()

for region in ["DZ", "MA"]:
    write_splits(f"dialects/data/{region}", 2)
    place(f"dialects/raw/{region}.jsonl").write_text(json_lines(7))
    write_tagger(f"dialects/models/{region}")
write_neutralizer("dialects/neutralizer")
place("dialects/README.md").write_text(CARD % ("", "Dialects"))
place("dialects/LICENSE").write_text("Apache License, Version 2.0\n")

model = write_tagger("tagger")
model.save_pretrained("tagger/checkpoint-500")
torch.save(torch.optim.AdamW(model.parameters()).state_dict(), "tagger/optimizer.pt")
place("tagger/runs/Jan02/events.out.tfevents.1.host").write_bytes(b"\x18\0\0\0")

for language in ["ar", "en", "es"]:
    write_splits(f"nli/{language}", 1)
place("nli/README.md").write_text(CARD % ("""configs:
- {config_name: es, data_files: [{split: train, path: es/train-*}]}
dataset_info:
- {config_name: es, splits: [{name: train, num_examples: 392702}]}
""", "NLI"))

for language in ["amh", "pcm", "yor"]:
    for split, count in [("train", 20), ("dev", 5), ("test", 4)]:
        lines = ["category\ttext"] + [f"sports\t{row['text']}, {row['id']}" for row in rows(count)]
        place(f"news/data/{language}/{split}.tsv").write_text("\n".join(lines) + "\n")

for language in ["it", "ko"]:
    for name in [".tfrecord-00000-of-00002", ".tfrecord-00001-of-00002", "-validation.tfrecord-00000-of-00001"]:
        place(f"web/multilingual/c4-{language}{name}.json.gz").write_bytes(gzip.compress(json_lines(6).encode()))

write_splits("reviews/data", 2)
