"""Load what write.py wrote from the repos OWNER/NAME at HF_ENDPOINT, and compare it with the folders.

    load.py OWNER [DAEMON]

Given the daemon's address, it also runs the lines on its pages, and follows its Croissant.
"""
import html
import io
import json
import re
import sys
import urllib.request

import datasets
import pandas
import torch
import transformers
from datasets import load_dataset

owner = sys.argv[1]
datasets.disable_progress_bars()
datasets.config.USE_PARQUET_EXPORT = False  # or it would ask a host that the test did not start


def sizes(name, *config):
    return {split: len(table) for split, table in load_dataset(f"{owner}/{name}", *config).items()}


def same_weights(auto, folder, **where):
    loaded, saved = auto.from_pretrained(f"{owner}/dialects", subfolder=folder, **where), auto.from_pretrained(f"dialects/{folder}")
    torch.testing.assert_close(loaded.state_dict(), saved.state_dict(), rtol=0, atol=0)


def fetch(url):
    return urllib.request.urlopen(url).read()


dialects = f"{owner}/dialects"
train = {region: pandas.concat(pandas.read_parquet(f"dialects/data/{region}/train-0000{i}-of-00002.parquet") for i in range(2))
         .to_dict("records") for region in ["DZ", "MA"]}
raw = [json.loads(line) for line in open("dialects/raw/MA.jsonl")]

assert datasets.get_dataset_config_names(dialects) == ["DZ", "MA"]
assert sizes("dialects", "DZ") == {"train": 40, "validation": 5, "test": 4}
table = load_dataset(dialects, "DZ", revision="v1")["train"]
assert table.to_list() == train["DZ"] and table.features["label"].names == ["no", "yes"]
assert list(load_dataset(dialects, "MA", split="train", revision="v1", streaming=True)) == train["MA"]
assert load_dataset("json", data_files=f"hf://datasets/{dialects}@v1/raw/MA.jsonl", split="train").to_list() == raw

same_weights(transformers.AutoModelForTokenClassification, "models/DZ")
same_weights(transformers.AutoModelForTokenClassification, "models/MA", revision="v1")
same_weights(transformers.AutoModelForSeq2SeqLM, "neutralizer")
assert transformers.AutoTokenizer.from_pretrained(dialects, subfolder="models/DZ").tokenize("ba de") == ["ba", "de"]

tags = [transformers.pipeline("token-classification", model=model)("ba de fi") for model in [f"{owner}/tagger", "tagger"]]
assert len(tags[0]) == 3 and tags[0] == tags[1]

assert sizes("nli", "es") == {"train": 20, "validation": 5, "test": 4}
assert sizes("news", "yor") == {"train": 20, "validation": 5, "test": 4}
assert load_dataset(f"{owner}/news", "amh", split="test").column_names == ["category", "text"]
assert sizes("reviews") == {"train": 40, "validation": 5, "test": 4}
assert sizes("web", "ko") == {"train": 12, "validation": 6}
assert len(list(load_dataset(f"{owner}/web", "ko", split="train", streaming=True))) == 12
try:
    sys.exit(f"a split with a withdrawn shard gave {sizes('web', 'it')}")
except FileNotFoundError as error:
    assert "c4-it.tfrecord-00001" in str(error), error

for daemon in sys.argv[2:]:
    pages = f"{daemon}/releases/dialects/v1"
    for cell, want in [("data/DZ/train-*.parquet", train["DZ"]), ("raw/MA.jsonl", raw)]:
        text = html.unescape(re.sub(r"<[^>]*>", "", fetch(f"{pages}/files/{cell}").decode()))
        scope = {}
        exec(re.search(r"import os\n.*?table = load_dataset\(.*?\)", text, re.S)[0], scope)
        assert scope["table"].to_list() == want, cell

    # This reads as mlcroissant does: by the file's media type, and then a column for each field.
    readers = {"application/x-parquet": pandas.read_parquet, "application/jsonlines": lambda f: pandas.read_json(f, lines=True)}
    croissant = json.loads(fetch(f"{pages}/about/croissant.json"))
    files = {file["@id"]: file for file in croissant["distribution"]}
    assert len(croissant["recordSet"]) == 10
    for records in croissant["recordSet"]:
        file = files[records["field"][0]["source"]["fileObject"]["@id"]]
        frame = readers[file["encodingFormat"]](io.BytesIO(fetch(file["contentUrl"])))
        assert [field["source"]["extract"]["column"] for field in records["field"]] == list(frame.columns)
        assert [field["dataType"] for field in records["field"]] == ["sc:Integer", "sc:Text", "sc:Integer"]
