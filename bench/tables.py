"""Makes the inputs of the table suites: python tables.py FORMAT FOLDER BYTES WORDS_IN_A_ROW."""
import os
import sys

import numpy
import pyarrow as pa
import pyarrow.compute
import pyarrow.parquet as pq

format, folder, size, words_in_a_row = sys.argv[1], sys.argv[2], int(sys.argv[3]), int(sys.argv[4])
rng = numpy.random.default_rng(1)
syllables = [c + v for c in "bcdfglmnprstv" for v in "aeiou"] * 4 + ["ña", "ción", "más"]
words = pa.array(["".join(rng.choice(syllables, rng.integers(1, 5))) for _ in range(50_000)])
first_id = 0


def batch():
    """Rows whose words are as unevenly frequent as a language's."""
    global first_id
    rows = 2_000_000 // words_in_a_row
    ranks = (len(words) ** rng.random(rows * words_in_a_row)).astype("int32") - 1
    lists = pa.ListArray.from_arrays(numpy.arange(rows + 1, dtype="int32") * words_in_a_row, words.take(ranks))
    first_id += rows
    return pa.table({"id": numpy.arange(first_id - rows, first_id), "text": pa.compute.binary_join(lists, " "), "label": rng.integers(0, 3, rows)})


def write(path, size):
    with open(path, "wb") as file:
        if format == "jsonl":
            while file.tell() < size:
                file.write(batch().to_pandas().to_json(orient="records", lines=True).encode())  # as datasets does
            return
        with pq.ParquetWriter(file, batch().schema) as writer:
            while file.tell() < size:
                writer.write_table(batch())


for split, shards, share in [("train", 4, 0.8), ("validation", 1, 0.1), ("test", 1, 0.1)]:
    for i in range(shards):
        write(os.path.join(folder, f"{split}-{i:05}-of-{shards:05}.{format}"), size * share / shards)
