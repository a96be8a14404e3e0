# What each rule means, by its ID. A Spanish page gives this for a finding, above the manifest's own English.
bilma/no-spare-row: La matriz de vectores tiene justo una fila por línea del vocabulario. Así carga, pero el entrenamiento de BILMA añade una más.
bilma/no-vocabulary: No hay vocabulario con el que cotejar la matriz de vectores.
bilma/vocabulary: La matriz de vectores no tiene una fila por línea del vocabulario, o no tiene las mismas filas que los demás modelos.
bilma/wrong-model: Un archivo llamado bilma… contiene otra clase de modelo, o tiene capas de clasificador sin «classification» en el nombre, o al revés.
bin/counts: Las frecuencias de las palabras del modelo están desordenadas, no llegan a su -minCount o suman más de lo que tenía su corpus.
bin/empty-word: Una palabra del modelo es el texto vacío, como cuando gensim recibe textos partidos en cada espacio. Un .vec no puede contenerla.
bin/no-end-of-line: Al modelo le falta la palabra </s>, así que su corpus casi no tenía saltos de línea.
bin/repeated-word: Una palabra figura dos veces en el diccionario del modelo, así que una de sus filas es inaccesible.
bin/trailing-bytes: Hay bytes después del final del modelo. fastText los ignora.
bin/untrained: La matriz de salida del modelo solo tiene ceros, como antes de entrenarlo.
card/empty-section: Un encabezado no tiene nada debajo, o la ficha no tiene texto.
card/front-matter: La cabecera está sin cerrar, no es un mapa de YAML, repite una clave o da a una clave conocida un tipo incorrecto.
card/language: La ficha no indica idioma, o indica uno que no es un código ISO 639, o ninguno de los de la colección.
card/license: La ficha no indica licencia, o indica una que Hugging Face no conoce.
card/metric-mismatch: Una métrica del texto difiere de la de la cabecera más de lo que explica el redondeo.
card/model-index: A una entrada de model-index le falta una clave obligatoria, o el valor de una métrica no es un simple número.
card/no-front-matter: La ficha no empieza con YAML entre dos líneas de tres guiones.
card/placeholder: La ficha aún contiene TBF, TODO, [More Information Needed] o algo parecido.
card/stale: Una ficha con métricas no cambió cuando cambió el modelo que describe, así que la versión no da métricas de ese modelo.
card/unreadable: La ficha no está en UTF-8, o supera los límites de tamaño.
conllu/columns: Una línea no es un comentario previo a una oración ni tiene diez columnas llenas.
conllu/comment: A una oración le falta un sent_id único, o un text que corresponda a sus tokens.
conllu/encoding: Una línea no está en UTF-8.
conllu/enhanced: Las dependencias enriquecidas están mal formadas, desconectadas o solo en algunas oraciones.
conllu/id: Las palabras no están numeradas 1, 2, 3…, o un intervalo o un nodo vacío está fuera de lugar.
conllu/label: Un valor de UPOS, FEATS, DEPREL o MISC se aparta de Universal Dependencies.
conllu/layout: El archivo tiene marca de orden de bytes, CRLF, espacios finales, líneas vacías de más o de menos, o texto que no está en NFC. Las herramientas estrictas lo rechazan.
conllu/no-tree: Una oración tiene _ en todos los núcleos.
conllu/shared-sentence: Una oración figura en dos particiones del corpus de una región, como las de entrenamiento y prueba.
conllu/tree: "Los núcleos de una oración no forman un árbol: uno es desconocido, hay dos raíces o hay un ciclo."
conllu/unreadable: El treebank no tiene oraciones, o tiene una línea o una oración demasiado larga.
corpus/declared: Las cifras declaradas no concuerdan con el vocabulario de la región, ni siquiera redondeadas.
corpus/measured: Las cifras medidas contradicen el vocabulario de la región.
corpus/pipeline: corpus.json se midió con reglas distintas de las que indica la colección.
corpus/region: corpus.json da cifras de una región que la colección no tiene.
corpus/unreadable: corpus.json no es JSON, o contiene algo que no son recuentos por región.
csv/bad-row: Una fila tiene más celdas que el encabezado, o unas comillas que abren una celda y no la cierran.
csv/first-line: La primera línea es un título o parece una fila, y pandas y datasets la tomarán por el encabezado.
csv/header: El archivo no tiene encabezado, o tiene dos columnas con el mismo nombre.
csv/truncated: El archivo termina en mitad de una fila.
dataset/columns: Los fragmentos, particiones y regiones de un mismo tipo difieren en sus columnas, en el tipo de una columna o en los nombres de sus clases.
dataset/encoding: Una tabla o un archivo JSON contiene texto que no está en UTF-8.
dataset/no-rows: Una tabla no tiene filas en ninguno de sus fragmentos.
dataset/past-limit: Una tabla tiene una fila de más de 64 MiB, más de 20 000 columnas, o páginas de Parquet que declaran mucho más de lo que cabe en el archivo.
dataset/shards: A unos fragmentos con nombres como train-00001-of-00004 les falta uno, o proceden de dos exportaciones.
dataset/shared-rows: Hay filas de la partición de validación o de prueba que también están en la de entrenamiento, con el mismo identificador o con otro.
dataset/tweet-text: Hay texto o usuarios junto a lo que parecen identificadores de tuits, y los tuits no se pueden redistribuir.
dataset/unread: En una colección de tuits, no se pudo leer parte de un archivo, así que podría ocultar texto de tuits.
emojis/bad-row: Una fila de la tabla de emojis no consta de un emoji, un código de región y un recuento positivo.
emojis/repeated-row: Un emoji tiene más de una fila para una región.
emojis/stale: Las filas de una región en la tabla de emojis no son las que da su vocabulario.
emojis/unknown-region: La tabla de emojis nombra una región que la colección no tiene.
fasttext/collapsed: Los vectores de las palabras más frecuentes tienen todos la misma dirección, o son nulos, así que ninguna está más cerca que otra.
fasttext/dimension: Los vectores no tienen la dimensión que promete el nombre del archivo.
fasttext/invalid-utf8: Una palabra no es UTF-8 válido. fastText lo acepta, pero gensim, por omisión, no.
fasttext/malformed: Un .bin o un .vec no está dispuesto como lo escribe fastText.
fasttext/not-finite: Un valor del modelo es NaN o infinito.
fasttext/other-region: Las palabras del modelo y sus frecuencias no encajan con el vocabulario de su región, así que uno de los dos se hizo con otro texto.
fasttext/other-words: Los modelos de distintas dimensiones de una región no tienen las mismas palabras, así que no salen del mismo corpus.
fasttext/truncated: Un .bin o un .vec termina antes de lo que promete su cabecera.
file/broken-gzip: El flujo gzip del archivo está cortado, o su suma de verificación no coincide.
file/empty: El archivo está vacío.
file/lfs-pointer: El archivo es un puntero de Git LFS cuyo contenido nunca se descargó.
file/link: El archivo solo contiene la ruta de otro, porque es un puntero de git-annex o un enlace simbólico que se guardó como texto.
file/not-inspected: Puede que el archivo sea válido, pero acervo no puede leerlo entero, así que no se sabe si está sano o dañado.
file/past-limit: Una tabla tiene una línea demasiado larga, o un flujo gzip crece demasiado al descomprimirse.
file/pickle: El archivo es un pickle de Python, que puede ejecutar cualquier código al cargarse.
file/same-bytes: Dos celdas contienen los mismos bytes.
file/secret: El archivo contiene un token de acceso o una clave privada.
file/server-error: El archivo es un mensaje de error de un servidor, guardado con el nombre de un archivo de datos.
file/web-page: El archivo es una página web, como un error o un formulario de acceso, guardada con el nombre de un archivo de datos.
file/wrong-compression: El archivo no está comprimido como dice su nombre.
gate/collapsed: Los vectores de las palabras frecuentes están mucho más juntos que en el modelo al que sustituyen.
gate/columns-added: Una tabla tiene una columna que no estaba en la tabla a la que sustituye.
gate/columns-changed: A una tabla le falta una columna de la tabla a la que sustituye, o le da otro tipo u otras clases.
gate/metric: Una métrica es peor que en la ficha sustituida, por más de lo que permite max_metric_fall.
gate/metric-dropped: Ya no se da una métrica de la ficha sustituida, así que no se puede comparar.
gate/neighbours-lost: Las palabras frecuentes ya no tienen las vecinas que tenían, como cuando se barajan los vectores entre las palabras.
gate/not-compared: El modelo empieza con palabras distintas de las del modelo al que sustituye, así que no se pueden comparar sus vecinas.
gate/parameters: El modelo no tiene el mismo número de parámetros que aquel al que sustituye.
gate/rows-lost: Una tabla tiene muchas menos filas que la tabla a la que sustituye.
gate/token-ids: El identificador de un token difiere del que tenía en el vocabulario sustituido. Un modelo antiguo leería mal el texto sin avisar.
gate/words-lost: Al modelo o vocabulario le faltan demasiadas palabras de aquel al que sustituye.
grid/near-miss: El nombre de un archivo está a una errata del de una celda que queda vacía.
grid/no-match: Ningún archivo llena ninguna celda de la colección.
grid/two-files: Dos archivos de la carpeta llenarían la misma celda.
hdf5/corrupt: El archivo no es HDF5, o sus grupos, atributos o tensores están dañados.
hdf5/external: Un enlace o un tensor lleva a otro archivo, que quien lo cargue leería de su propia máquina.
hdf5/truncated: El archivo es más corto de lo que dice su superbloque.
hdf5/unusual: El archivo tiene bytes tras su final, un enlace simbólico o tensores solapados, y Keras no escribe nada de eso.
json/syntax: El archivo no es un único valor JSON.
json/truncated: El archivo termina antes que su valor.
jsonl/bad-row: Una línea no es un único objeto JSON completo.
jsonl/mixed-types: Una columna contiene valores de varios tipos, como números y cadenas.
jsonl/truncated: El archivo termina en mitad de una fila.
keras/lambda: Una capa Lambda, o una capa de operación con acceso a archivos o a Python, ejecuta código al cargar o usar el modelo.
keras/missing-weights: Una capa o un peso figura en la lista pero falta, o nunca se escribió.
keras/not-finite: Un peso contiene NaN o infinito.
keras/op-layer: Una capa de operación llama a una función de TensorFlow distinta de las dos que usa BILMA.
keras/optimizer: El estado del optimizador contiene NaN o infinito, así que no se puede reanudar el entrenamiento.
keras/shape: Las formas de los pesos no concuerdan entre sí o con model_config.
keras/unlisted: Un tensor no pertenece a ninguna capa ni al optimizador.
keras/zero-weights: Un núcleo o una matriz de vectores solo tiene ceros, como en un modelo colapsado o sin llenar.
parquet/corrupt: El archivo no es Parquet, o su pie o una de sus páginas no se pueden descodificar, o no concuerdan.
parquet/truncated: Al archivo le falta el pie con el que termina un Parquet.
pytorch/code: El pickle del archivo nombra algo que los pesos no necesitan, así que puede ejecutar código al cargarse.
pytorch/corrupt: El archivo no es como los que escribe torch.save, falla una suma de verificación o le faltan los valores de un tensor.
pytorch/not-finite: Un tensor contiene NaN o infinito.
pytorch/truncated: Un archivo de PyTorch termina antes de tiempo.
safetensors/blank: El archivo no tiene tensores, o ninguno con un valor distinto de cero.
safetensors/header: La cabecera está mal formada, repite una clave o sus tensores no cubren los datos exactamente.
safetensors/not-finite: Un tensor contiene NaN o infinito.
safetensors/padded: Hay espacios antes del JSON de la cabecera, lo que el formato prohíbe.
safetensors/truncated: El archivo contiene menos de lo que promete su cabecera.
sample/duplicate-id: Un identificador de tuit figura más de una vez en la lista.
sample/not-an-id: Una fila de la lista de identificadores contiene algo que no son dígitos, como notación científica.
sample/outside-years: La fecha de un identificador de tuit queda fuera de los años de la colección.
sample/rounded-ids: Hay identificadores que perdieron sus últimos dígitos en una hoja de cálculo o un float64. La mayoría ya no corresponde a ningún tuit.
sample/some-rounded-ids: Terminan en ceros más identificadores de los que explica el azar, como cuando una lista redondeada se mezcla con una sana.
sample/source-count: La lista de tuits de origen no tiene tantos identificadores como documentos hay tras el vocabulario de su región.
sample/two-regions: Un identificador de tuit figura en las listas de dos regiones.
table/header: Ninguna línea del principio de la tabla nombra, una vez cada una, las columnas que su formato necesita.
table/no-rows: La tabla tiene encabezado y nada debajo.
table/tweet-text: La tabla contiene texto de tuits o nombra a sus autores, lo que no se puede redistribuir.
table/unproven: No consta que lo que acompaña a los identificadores de tuits sea inocuo. Solo lo son las fechas, los códigos, los números pequeños, unas pocas etiquetas cortas y un título breve.
table/unread: La tabla no se pudo leer hasta el final, o una línea que no es una fila válida contiene palabras, así que podría ocultar texto de tuits.
text/binary: El archivo contiene bytes nulos, así que está dañado, no es texto o está en UTF-16 sin marca de orden de bytes.
text/encoding: El texto no está en UTF-8.
transformers/config: La configuración da un tamaño de vocabulario, una anchura, una profundidad o un número de etiquetas distintos de los de los pesos.
transformers/doubtful-fit: La configuración, el tokenizador y los pesos parecen no corresponderse, de un modo que en algunos modelos es intencionado.
transformers/index: El índice y los fragmentos no coinciden en qué tensores hay en cada uno.
transformers/leftover: La carpeta contiene puntos de control, el estado de un optimizador o archivos de un guardado anterior.
transformers/missing-file: A la carpeta le falta la configuración, los pesos, un fragmento, su índice o un módulo.
transformers/no-tokenizer: Un modelo de texto no tiene tokenizador en su carpeta.
transformers/remote-code: Cargar el modelo ejecutaría código ajeno a su biblioteca, como pide auto_map.
transformers/tokenizer: El tokenizador da identificadores para los que la matriz de vectores del modelo no tiene fila.
transformers/unreadable: Una configuración, un índice o un tokenizador no es el JSON que espera su biblioteca.
vec/absurd-row: Algunos vectores del .vec son mucho más largos que todos los demás, algo que el entrenamiento no produce.
vec/bad-number: Un valor del .vec no es un número decimal.
vec/blank-line: El .vec tiene una línea vacía, que algunos programas rechazan.
vec/no-final-newline: La última línea del .vec no termina en salto de línea, así que su último número podría estar cortado.
vec/no-header: El .vec no empieza con su número de palabras y su dimensión, así que fastText no puede cargarlo y no se nota si faltan filas.
vec/other-order: El .vec tiene las palabras de su .bin en otro orden, así que sus primeras filas no son las más frecuentes.
vec/other-vectors: El .vec tiene las palabras de su .bin pero no sus vectores, como cuando salen de dos entrenamientos.
vec/other-words: El .vec no tiene las palabras, o la dimensión, de su .bin.
vec/output-matrix: El .vec contiene la matriz de salida de su .bin, que solo sirve para entrenar, en lugar de sus vectores de palabras.
vec/padded: Hay varios espacios tras una palabra. gensim lo rechaza, y un programa conocido que escribe así vuelca la matriz de salida, no los vectores.
vec/repeated-word: Una palabra tiene más de una fila, y no todos los programas se quedan con la misma.
vec/row-width: Una fila del .vec tiene más o menos números que la dimensión.
vec/windows-text: El .vec tiene marca de orden de bytes o saltos de línea CRLF, que algunos programas rechazan.
vec/zero-vector: El vector de una palabra solo tiene ceros, así que no tiene coseno con ninguna otra.
vocabulary/bad-row: Una fila del vocabulario no es un token en UTF-8 con sus cifras.
vocabulary/impossible-counts: Un token no está en ningún documento, o está en más documentos que apariciones tiene, o en más de los que hay.
vocabulary/not-the-merge: Están los vocabularios de todas las regiones, y el de ALL no es su suma.
vocabulary/repeated-token: Un token tiene más de una fila.
vocabulary/rounded-weights: Los pesos solo encajan con un número de documentos si están redondeados, así que ese número puede ser aproximado.
vocabulary/weights: Ningún número de documentos N da todos los pesos, ni siquiera contando con el redondeo.
wordpiece/encoding: El vocabulario no es UTF-8 simple, o supera el límite de tamaño. Una marca de orden de bytes formaría parte del primer token.
wordpiece/line-ends: Las líneas terminan en CR o CRLF, o la última no termina, con lo que algunos tokenizadores pierden su último carácter.
wordpiece/space: Un token contiene espacios, así que ningún texto puede producirlo.
wordpiece/special-tokens: El vocabulario no tiene [UNK], o acompaña a un modelo BILMA y no empieza con [PAD], [UNK], [START], [END] y [MASK].
wordpiece/token: Una línea está vacía o repite un token. El identificador de un token es su línea, así que las siguientes pueden haberse desplazado.
