"""Writes the same rows into a folder in the ways that pyarrow, pandas and datasets can."""
import datetime
import decimal
import os
import sys

import datasets
import pandas
import pyarrow as pa
import pyarrow.parquet as pq

os.chdir(sys.argv[1])


def rows(numbers):
    def column(make, type=None):
        return pa.array([make(n) for n in numbers], type)

    return pa.table({
        "text": column(lambda n: f"año número {n}", pa.string()),
        "label": column(lambda n: None if n % 7 == 1 else ["a", "b"][n % 2], pa.string()),
        "ok": column(lambda n: n % 3 == 0, pa.bool_()),
        "small": column(lambda n: -(n % 100), pa.int8()),
        "score": column(lambda n: n / 4, pa.float32()),
        "tokens": column(lambda n: None if n % 5 == 4 else [f"w{i}" for i in range(2 - n % 3)], pa.list_(pa.string())),
        "spans": column(lambda n: [{"start": n, "tags": ["x", None]}], pa.list_(pa.struct({"start": pa.int64(), "tags": pa.list_(pa.string())}))),
        "counts": column(lambda n: [("k", n)], pa.map_(pa.string(), pa.int32())),
        "day": column(lambda n: datetime.date(2020, 1, 1 + n % 28), pa.date32()),
        "at": column(lambda n: datetime.datetime(2020, 1, 2, 3, 4, n % 60), pa.timestamp("us")),
        "price": column(lambda n: decimal.Decimal(n - 150) / 100, pa.decimal128(20, 2)),
        "blob": column(lambda n: b"\xff" * 16, pa.binary(16)),
        "nothing": column(lambda n: None, pa.null()),
    })


def write(name, numbers, **options):
    table = rows(numbers)
    first_id = 0 if name.startswith("train") else 1_000_000
    pq.write_table(table.add_column(0, "id", pa.array(range(first_id, first_id + len(table)), pa.int64())), name + ".parquet", **options)


# Each shard of test has 10 rows of train, and 990 of its own.
write("train-0", range(3000))
write("train-empty", [])
ways = {codec: {"compression": codec} for codec in ["none", "snappy", "gzip", "brotli", "zstd", "lz4"]} | {
    "plain": {"use_dictionary": False},
    "v2": {"data_page_version": "2.0", "compression": "zstd"},
    "pages": {"data_page_size": 200, "write_batch_size": 16, "row_group_size": 300, "write_page_checksum": True, "write_page_index": True},
    "full-dictionary": {"dictionary_pagesize_limit": 500, "write_batch_size": 16},
    "old": {"version": "1.0", "use_compliant_nested_type": False},
    "delta": {"use_dictionary": False, "column_encoding": {
        "id": "DELTA_BINARY_PACKED", "text": "DELTA_BYTE_ARRAY", "label": "DELTA_LENGTH_BYTE_ARRAY", "score": "BYTE_STREAM_SPLIT", "ok": "RLE"}},
}
for i, (way, options) in enumerate(ways.items()):
    write("test-" + way, [*range(10_000 + 1000 * i, 10_990 + 1000 * i), *range(100 * i, 100 * i + 10)], **options)

write("spark", range(3), use_deprecated_int96_timestamps=True)
pandas.DataFrame({"text": ["a", "b"], "kind": pandas.Categorical(["x", "y"]), "n": [1, None]}, index=[5, 9]).to_parquet("pandas.parquet")
features = datasets.Features({"label": datasets.ClassLabel(names=["no", "yes"]), "vector": datasets.List(datasets.Value("float32"), length=2)})
datasets.Dataset.from_dict({"label": [0, 1], "vector": [[0.5, 1], [2, 3]]}, features).to_parquet("datasets.parquet")

# One row group that is longer than the reader's window, whose rows are lists.
long = pa.table({"n": pa.ListArray.from_arrays(pa.array(range(0, 2_400_001, 2), pa.int32()), pa.array(range(2_400_000)))})
pq.write_table(long, "long-train.parquet", row_group_size=len(long))
pq.write_table(long.slice(2**20 - 3, 6), "long-test.parquet")

# The same table as text.
table = datasets.Dataset.from_dict({"id": [1, 2], "text": ['año, "uno"\ny dos', "😀/\\"], "score": [0.5, None], "ok": [True, False]})
table.to_json("datasets.jsonl")
table.to_csv("datasets.csv")
table.to_pandas().to_json("pandas.jsonl", orient="records", lines=True, force_ascii=False)
table.to_pandas().to_csv("pandas.csv", sep="\t", index=False, encoding="utf-8-sig")
