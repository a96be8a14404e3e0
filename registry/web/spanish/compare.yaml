Compare the regions: Comparar las regiones
How the regions of this release differ in the words that they use, and in what they mean by them.: En qué se distinguen las regiones de esta versión, por las palabras que usan y por lo que quieren decir con ellas.
Dimensions of the word vectors: Dimensiones de los vectores de palabras
This is being computed, once for everyone. With large models it takes some minutes.: Se está calculando, una sola vez para todos. Con modelos grandes tarda unos minutos.
Reload the page to see it.: Vuelve a cargar la página para verlo.
"This cannot be shown:": "No se puede mostrar:"

# The matrices
By vocabulary: Por vocabulario
By meaning: Por significado
Two regions are close when they use the same words equally often.: Dos regiones están cerca si usan las mismas palabras con la misma frecuencia.
Two regions are close when their models give each word the same neighbours.: Dos regiones están cerca si sus modelos dan a cada palabra las mismas vecinas.
"%s is left out: its model has only %d of the %d shared tokens.": "Se omite %s: su modelo solo tiene %d de los %d tokens compartidos."
Heat map of the distances between the regions: Mapa de calor de las distancias entre las regiones
Map on which similar regions have similar colours: Mapa en el que las regiones parecidas tienen colores parecidos
Projection in which similar regions lie together: Proyección en la que las regiones parecidas quedan juntas

# A word
Look up a word: Buscar una palabra
Look up: Buscar
Where it is used, and beside which other words.: Dónde se usa, y junto a qué otras palabras.
Where it is used: Dónde se usa
The word's rate in each region; the figures follow: La frecuencia de la palabra en cada región; las cifras van a continuación
Its neighbours in each region: Sus vecinas en cada región
The nearest words in each region's model, the nearest first. Those in bold are neighbours in that region alone.: Las palabras más cercanas en el modelo de cada región, por orden. Las que van en negrita solo son vecinas en esa región.
Too few regions' models have this word for its neighbours to be kept.: Esta palabra está en los modelos de muy pocas regiones, y por eso no se guardan sus vecinas.
"%s per million": "%s por millón"

# A region's words
A region's own words: Las palabras propias de una región
The words that most set it apart from the other regions.: Las palabras que más la distinguen de las demás regiones.
Show its words: Ver sus palabras
Words particular to %s: Palabras propias de %s
Ranked by the log-odds that a document holds the word here rather than elsewhere, with a prior that keeps rare words from winning.: Ordenadas por el logaritmo de la razón de momios de que un documento tenga la palabra aquí y no en el resto, con una distribución previa que evita que ganen las palabras raras.
Log-odds: Log-momios
Per million here: Por millón aquí
Per million elsewhere: Por millón en el resto

# A text
Which model suits my text?: ¿Qué modelo conviene a mi texto?
Paste a few sentences, and see whose vocabulary fits them best.: Pega unas frases y mira qué vocabulario se les ajusta mejor.
Text: Texto
Find its region: Buscar su región
"%s fits best": "%s se ajusta mejor"
Judged by %d of the text's %d tokens. A longer text gives a surer answer.: Según %d de los %d tokens del texto. Un texto más largo da una respuesta más segura.
The model to download is: El modelo que conviene descargar es
"The model for it is %s, which this release does not have.": "El modelo que le corresponde es %s, y esta versión no lo tiene."
Probability: Probabilidad
Words in its favour: Palabras a su favor
"%.2f": "%.2f"
"%.1f%%": "%.1f %%"

# A cloud
A region's cloud of words: La nube de palabras de una región
Its model's words on a plane, to zoom into and search.: Las palabras de su modelo en un plano, para acercarse y buscar.
Show its cloud: Ver su nube
"Cloud of words: %s": "Nube de palabras: %s"
Words that the model finds alike lie together, and have similar colours.: Las palabras que el modelo ve parecidas quedan juntas y tienen colores parecidos.
Find a word in the cloud: Buscar una palabra en la nube
Find: Buscar
Zoom in: Acercar
Zoom out: Alejar
Show all: Ver todo
The cloud does not have that word.: La nube no tiene esa palabra.
The cloud could not be loaded.: No se pudo cargar la nube.
Drag or use the arrow keys to move, and scroll or press + and − to zoom. Click a word to choose it.: Arrastra o usa las flechas para moverte, y la rueda o + y − para acercar y alejar. Haz clic en una palabra para elegirla.
