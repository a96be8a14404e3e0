name: regional-spanish
title: Regionalized resources for the Spanish language
description: >-
  Vocabularies, fastText word embeddings and BILMA language models for 26 countries, learned from
  tweets in Spanish collected from 2016 to 2019, with samples of the tweets' IDs.
translations:
  es:
    title: Recursos regionalizados para el español
    description: >-
      Vocabularios, vectores de palabras de fastText y modelos de lenguaje BILMA para 26 países, aprendidos de
      tuits en español recogidos entre 2016 y 2019, con muestras de los identificadores de los tuits.
license: mit
language: [es]
citation:
  key: tellez2022regionalized
  title: Regionalized models for Spanish language variations based on Twitter
  authors: [Eric S. Tellez, Daniela Moctezuma, Sabino Miranda, Mario Graff, Guillermo Ruiz]
  year: 2022
  arxiv: "2110.06128"

tweets:
  first_year: 2016
  last_year: 2019
  utc_offset: -6
  pipeline: regional-spanish/1
  max_shared_ids: 1500000

region_heading: country
regions:
  - {code: AR, name: Argentina, iso_numeric: "032"}
  - {code: BO, name: Bolivia, iso_numeric: "068"}
  - {code: BR, name: Brazil, names: {es: Brasil}, iso_numeric: "076", group: other languages}
  - {code: CA, name: Canada, names: {es: Canadá}, iso_numeric: "124", group: other languages}
  - {code: CL, name: Chile, iso_numeric: "152"}
  - {code: CO, name: Colombia, iso_numeric: "170"}
  - {code: CR, name: Costa Rica, iso_numeric: "188"}
  - {code: CU, name: Cuba, iso_numeric: "192"}
  - {code: DO, name: Dominican Republic, names: {es: República Dominicana}, iso_numeric: "214"}
  - {code: EC, name: Ecuador, iso_numeric: "218"}
  - {code: ES, name: Spain, names: {es: España}, iso_numeric: "724"}
  - {code: FR, name: France, names: {es: Francia}, iso_numeric: "250", group: other languages}
  - {code: GB, name: Great Britain, names: {es: Gran Bretaña}, iso_numeric: "826", group: other languages}
  - {code: GQ, name: Equatorial Guinea, names: {es: Guinea Ecuatorial}, iso_numeric: "226"}
  - {code: GT, name: Guatemala, iso_numeric: "320"}
  - {code: HN, name: Honduras, iso_numeric: "340"}
  - {code: MX, name: Mexico, names: {es: México}, iso_numeric: "484"}
  - {code: NI, name: Nicaragua, iso_numeric: "558"}
  - {code: PA, name: Panama, names: {es: Panamá}, iso_numeric: "591"}
  - {code: PE, name: Peru, names: {es: Perú}, iso_numeric: "604"}
  - {code: PR, name: Puerto Rico, iso_numeric: "630"}
  - {code: PY, name: Paraguay, iso_numeric: "600"}
  - {code: SV, name: El Salvador, iso_numeric: "222"}
  - {code: US, name: United States of America, names: {es: Estados Unidos}, iso_numeric: "840", group: other languages}
  - {code: UY, name: Uruguay, iso_numeric: "858"}
  - {code: VE, name: Venezuela, iso_numeric: "862"}
  - {code: ALL, name: ALL, names: {es: Todos}}

kinds:
  - name: sample
    title: Sample of tweet IDs
    description: The IDs of some of the region's tweets, without their text.
    translations:
      es:
        title: Muestra de tuits
        description: Los identificadores de algunos tuits de la región, sin su texto.
        column: muestra
    format: tweet-ids
    path: sample/sample-id-{region}.tsv.gz
    except: [ALL]
    column: sample
    link: id

  - name: vocabulary
    title: Vocabulary
    description: The region's words, with how often each is used.
    translations:
      es:
        title: Vocabulario
        description: Las palabras de la región, con la frecuencia de cada una.
    format: vocabulary
    path: voc/{region}.tsv.gz
    column: voc
    link: voc

  - name: bilma
    title: BILMA language model
    description: A small BERT for tweets, saved by Keras.
    translations:
      es:
        title: Modelo de lenguaje BILMA
        description: Un BERT pequeño para tuits, guardado con Keras.
        link: modelo
    format: keras
    path: bilma/bilma_small_{region}_epoch-{n}.h5
    regions: [AR, CL, CO, ES, MX, US, UY, VE, ALL]
    column: BILMA
    link: model

  - name: bilma-vocabulary
    title: BILMA vocabulary
    description: The word pieces that every BILMA model needs.
    translations:
      es:
        title: Vocabulario de BILMA
        description: Los fragmentos de palabra que necesita todo modelo BILMA.
    format: wordpiece
    path: bilma/vocab_file_All.txt

  - name: fasttext-bin
    title: fastText model
    description: FT is fastText, and 300d is 300 dimensions. The whole model also gives vectors to unseen words.
    translations:
      es:
        title: Modelo de fastText
        description: FT es fastText, y 300d son 300 dimensiones. El modelo completo también da vectores a palabras nuevas.
    format: fasttext-bin
    link: bin
    variants:
      - {name: "300", path: "fasttext/{region}.bin", column: FT 300d}
      - {name: "32", path: "fasttext/{region}-32d.bin", column: FT 32d}
      - {name: "16", path: "fasttext/{region}-16d.bin", column: FT 16d}
      - {name: "8", path: "fasttext/{region}-8d.bin", column: FT 8d}

  - name: fasttext-vec
    title: fastText vectors
    description: The vectors of the model's own words, as text.
    translations:
      es:
        title: Vectores de fastText
        description: Los vectores de las palabras del modelo, como texto.
    format: fasttext-vec
    link: vec
    variants:
      - {name: "300", path: "fasttext/{region}.vec", column: FT 300d}
      - {name: "32", path: "fasttext/{region}-32d.vec", column: FT 32d}
      - {name: "16", path: "fasttext/{region}-16d.vec", column: FT 16d}
      - {name: "8", path: "fasttext/{region}-8d.vec", column: FT 8d}

  - name: bilma-classifier
    title: BILMA classifier
    description: A BILMA model that was tuned to classify tweets.
    translations:
      es:
        title: Clasificador BILMA
        description: Un modelo BILMA ajustado para clasificar tuits.
    format: keras
    path: bilma/bilma_small_{region}_epoch-{n}_classification_epochs-{n}.h5
    optional: true

  - name: source-ids
    title: Source tweet IDs
    description: The IDs of the tweets behind the region's files.
    translations:
      es:
        title: Tuits de origen
        description: Los identificadores de los tuits de los que salen los archivos de la región.
    format: source-ids
    path: ids/ids-{region}.tsv.gz
    except: [ALL]
    optional: true

  - name: emojis
    title: Emoji counts
    description: How much each region uses each emoji.
    translations:
      es:
        title: Recuento de emojis
        description: Cuánto usa cada región cada emoji.
    format: emojis
    path: emojis.tsv.gz
    optional: true

  - name: corpus-stats
    title: Corpus figures
    description: The users, tweets and tokens of each region.
    translations:
      es:
        title: Cifras del corpus
        description: Los usuarios, tuits y tokens de cada región.
    format: corpus-stats
    path: corpus.json
    optional: true

  - name: card
    title: Model card
    description: What its authors say of a model.
    translations:
      es:
        title: Ficha del modelo
        description: Lo que sus autores dicen de un modelo.
    format: card
    optional: true
    variants:
      - {name: "300", path: "fasttext/{region}.card.md"}
      - {name: "32", path: "fasttext/{region}-32d.card.md"}
      - {name: "16", path: "fasttext/{region}-16d.card.md"}
      - {name: "8", path: "fasttext/{region}-8d.card.md"}
      - {name: bilma, path: "bilma/bilma_small_{region}_epoch-{n}.card.md"}
      - {name: bilma-classifier, path: "bilma/bilma_small_{region}_epoch-{n}_classification_epochs-{n}.card.md"}
