Compare the regions: Comparar las regiones
How the regions of this release differ in the words that they use, and in what they mean by them.: En qué se distinguen las regiones de esta versión, por las palabras que usan y por lo que quieren decir con ellas.
Dimensions of the word vectors: Dimensiones de los vectores de palabras
This is being computed, once for everyone. With large models it takes some minutes.: Se está calculando, una sola vez para todos. Con modelos grandes tarda unos minutos.
Reload the page to see it.: Vuelve a cargar la página para verlo.
This release does not have enough vocabularies or word vectors for this comparison.: Esta versión no tiene suficientes vocabularios o vectores de palabras para esta comparación.
One of the files to compare cannot be read.: No se puede leer uno de los archivos que hay que comparar.
This comparison could not be finished. Try again in ten minutes.: No se pudo terminar esta comparación. Vuelve a intentarlo en diez minutos.
"Not compared, for lack of a vocabulary: %s.": "Sin comparar, por falta de vocabulario: %s."
"Not compared, for lack of word vectors: %s.": "Sin comparar, por falta de vectores de palabras: %s."
Save the picture: Guardar la imagen
Open it at full size: Abrirla a tamaño completo

# The matrices
By vocabulary: Por vocabulario
By meaning: Por significado
Two regions are close when they use the same words equally often.: Dos regiones están cerca si usan las mismas palabras con la misma frecuencia.
Two regions are close when their models give each word the same neighbours.: Dos regiones están cerca si sus modelos dan a cada palabra las mismas vecinas.
"%s is left out: its model has only %d of the %d shared tokens.": "Se omite %s: su modelo solo tiene %d de los %d tokens compartidos."
Heat map of the distances between the regions: Mapa de calor de las distancias entre las regiones
Map on which similar regions have similar colours: Mapa en el que las regiones parecidas tienen colores parecidos
Projection in which similar regions lie together: Proyección en la que las regiones parecidas quedan juntas
Show the distances from it: Ver las distancias desde ella
Each region's distance from %s: Distancia de cada región desde %s
Cosine distance from %s: Distancia coseno desde %s
Nearest regions: Regiones más cercanas
Nearest, by cosine distance: Más cercanas, por distancia coseno

# How the corpus counts words
Counted as “%s”.: Se cuenta como «%s».
Words stand as the corpus counts them.: Las palabras aparecen tal como las cuenta el corpus.
Capitals are counted as small letters.: Las mayúsculas se cuentan como minúsculas.
Accents are dropped, and ñ is counted as n.: Se quitan los acentos, y la ñ se cuenta como n.
A run of one letter is cut to two.: Una letra repetida se deja en dos.
An h or a j followed by two or more of a, e, i and itself is taken for a laugh, even inside a word.: Una h o una j seguida de dos o más letras entre a, e, i y ella misma se toma por una risa, incluso dentro de una palabra.
Every number is counted as 0.: Todos los números se cuentan como 0.
Every hashtag is counted as _htag.: Todos los hashtags se cuentan como _htag.
Every mention of a user is counted as _usr.: Todas las menciones de usuarios se cuentan como _usr.
Every link is counted as _url.: Todos los enlaces se cuentan como _url.
"The corpus counts this in parts. Choose one:": "El corpus lo cuenta por partes. Elige una:"

# A word
No region has this word. It may be misspelt, or too rare to be listed.: Ninguna región tiene esta palabra. Puede que esté mal escrita, o que sea demasiado rara para figurar.
no vocabulary, so no rate: sin vocabulario no hay frecuencia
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
No region stands out: Ninguna región destaca
"The text has too few words that are much more common in one region than in the others. Names do not count: they tell the topic, not the dialect.": "El texto tiene muy pocas palabras que sean mucho más comunes en una región que en las demás. Los nombres propios no cuentan: indican el tema, no el dialecto."
This does not seem to be in the collection's language: No parece estar en el idioma de la colección
Few of its words are common in these vocabularies, and many are rare or unknown.: Pocas de sus palabras son comunes en estos vocabularios, y muchas son raras o desconocidas.
"Tokens read: %d. Listed in a vocabulary: %d.": "Tokens leídos: %d. Presentes en algún vocabulario: %d."
A text from one of these may be taken for that of a region like it.: Un texto de alguna de ellas puede confundirse con el de una región parecida.
No word of the text speaks for any other region.: Ninguna palabra del texto apunta a otra región.
The text is too long for this page. Paste a few pages of it.: El texto es demasiado largo para esta página. Pega solo unas páginas.
The model that pools all the regions is: El modelo que reúne todas las regiones es
The model to download is: El modelo que conviene descargar es
"The model for it is %s, which this release does not have.": "El modelo que le corresponde es %s, y esta versión no lo tiene."
Probability: Probabilidad
Words in its favour: Palabras a su favor
"%.2f": "%.2f"
"%d%%": "%d %%"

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
