# The facts of files, by the last part of their keys in a manifest, with spaces for underscores.
ids: identificadores
duplicates: repetidos
words: palabras
occurrences: apariciones
documents: documentos
dim: dimensión
parameters: parámetros
tensors: tensores
sentences: oraciones
license: licencia
language: idioma
model: modelo
loss: pérdida
epochs: épocas
window: ventana
min count: frecuencia mínima
negatives: negativos
sampling: muestreo
version: versión
layers: capas
blocks: bloques
heads: cabezas
length: longitud
classes: clases
word ngrams: ngramas de palabras
buckets: cubetas
minn: minn
maxn: maxn
lr update rate: intervalo de ajuste de la tasa
tokens: tokens
labels: etiquetas
rows: filas
columns: columnas
separator: separador
entries: entradas
lines: líneas
metrics: métricas
keras: Keras
weights only: solo pesos
optimizer values: valores del optimizador
custom classes: clases propias
embedding rows: filas de vectores
feed forward: capa prealimentada

# The rows that formats give to generated cards.
dimensions: dimensiones
tokens trained on: tokens de entrenamiento
rows of the embedding: filas de la matriz de vectores
encoder blocks: bloques del codificador
attention heads: cabezas de atención
feed-forward width: anchura de la capa prealimentada
sequence length: longitud de la secuencia
saved by Keras: guardado con Keras
custom objects that Keras needs to load it: objetos propios que Keras necesita para cargarlo

# A model's folder.
library: biblioteca
model type: tipo de modelo
architecture: arquitectura
base model: modelo base
