# The collection of the made-up lab's folder.
name: topics
title: Topics in three kinds of Spanish
description: Made-up sentences from three countries, labelled by topic, and a classifier for each country.
license: mit
language: [es]
authors: [Ana Ruiz, Luis Vega]
regions:
  - {code: AR, name: Argentina}
  - {code: ES, name: Spain}
  - {code: MX, name: Mexico}
kinds:
  - {name: readme, format: card, path: README.md}
  - name: data
    format: parquet
    variants:
      - {name: train, path: "data/{region}/train-*.parquet", column: train}
      - {name: validation, path: "data/{region}/validation-*.parquet", column: validation}
      - {name: test, path: "data/{region}/test-*.parquet", column: test}
  - {name: models, format: transformers, path: "models/{region}/", column: model}
