# The frame
Copy: Copiar
Copied: Copiado
"Selected: now copy it yourself": "Seleccionado: ahora cópialo tú"
Skip to content: Saltar al contenido
Site: Sitio
Breadcrumb: Ruta de navegación
On this page: En esta página
Releases: Versiones
Verify: Verificar
Collections: Colecciones
Feed of releases: Canal de versiones
No release yet: Aún no hay versiones
The daemon is running. Publish a folder, and its release will stand here.: El servicio está en marcha. Publica una carpeta y su versión aparecerá aquí.

# Errors
This file was withdrawn: Este archivo se retiró
There is no collection named “%.80s”.: No hay ninguna colección llamada «%.80s».
"%s has no release named “%.80s”.": "%s no tiene ninguna versión llamada «%.80s»."
"%s has no file named “%.200s”.": "%s no tiene ningún archivo llamado «%.200s»."
There is no page at this address.: No hay ninguna página en esta dirección.
What you sent is too long. Go back, and send less.: Lo que enviaste es demasiado largo. Vuelve atrás y envía menos.
The server cannot provide this just now. Try again in a while.: El servidor no puede ofrecer esto ahora mismo. Inténtalo de nuevo más tarde.
Something in this address is wrong. Check that it was copied whole.: Hay algo mal en esta dirección. Comprueba que se copió entera.
See the files of %s: Ver los archivos de %s
Not found: No encontrado
This page cannot be shown: No se puede mostrar esta página
Go to the front page: Ir a la portada

# Dates
"%[1]s %[2]s %[3]s": "%[1]s de %[2]s de %[3]s"
January: enero
February: febrero
March: marzo
April: abril
May: mayo
June: junio
July: julio
August: agosto
September: septiembre
October: octubre
November: noviembre
December: diciembre

# Standing
latest: vigente
superseded: sustituida
"%s was yanked on %s.": "%s se desaconseja desde el %s."
"%s has been superseded.": "%s ha sido sustituida."
"%s is not the latest release.": "%s no es la versión vigente."
Use %s instead.: Usa %s en su lugar.
No release is recommended in its place.: No se recomienda ninguna otra en su lugar.
"Withdrawn files: %d": "Archivos retirados: %d"
These files can no longer be downloaded: Estos archivos ya no se pueden descargar
"%s was withdrawn on %s.": "%s se retiró el %s."
Use %s of %s instead.: Usa en su lugar %s, de %s.
No file replaces it.: Ningún archivo lo sustituye.
This file in %s: Este archivo en %s

# A release
Pooled regions: Regiones combinadas
Files made from all the regions' data together.: Archivos hechos con los datos de todas las regiones juntas.
Dimensions: Dimensiones
The lines for these ticks are not here yet.: Las líneas para estas marcas aún no están aquí.
"Withdrawn, and left out: %d": "Retirados, y por eso excluidos: %d"
The bars show the tweets.: Las barras muestran los tuits.
The bars show the documents.: Las barras muestran los documentos.
Licence: Licencia
Files: Archivos
"Files: %d": "Archivos: %d"
"Other files: %d": "Otros archivos: %d"
Download: Descargar
Corpus: Corpus
Cite: Citar
"Cells missing from this release: %d of %d.": "Celdas que faltan en esta versión: %d de %d."
Region: Región
Regions: Regiones
Kinds: Tipos
Variants: Variantes
missing: falta
withdrawn: retirado
not expected: no previsto
Tick what you need. A group with no tick takes everything.: Marca lo que necesites. Un grupo sin marcas lo incluye todo.
Show the size and command: Mostrar el tamaño y el comando
No file of this release fits those ticks.: Ningún archivo de esta versión corresponde a esas marcas.
Users, tweets and tokens are %s.: Las cifras de usuarios, tuits y tokens son %s.
measured: medidas
declared: declaradas
mixed: en parte medidas y en parte declaradas
"Documents and words are derived from the vocabularies: the tweets behind each, and the tokens that it lists.": "Documentos y palabras se derivan de los vocabularios: los tuits de los que sale cada uno y los tokens que contiene."
Users: Usuarios
Tweets: Tuits
Tokens: Tokens
Documents: Documentos
Words: Palabras
Total: Total
Signed and checked: Firmada y revisada
Every file was checked before it was published, and its checksum is signed.: Cada archivo se revisó antes de publicarse, y su suma de verificación está firmada.
signature: firma
Waivers: Excepciones
Mirrors: Espejos
This release has no mirror.: Esta versión no tiene espejos.
pending: pendiente
stored: almacenada
verified: verificada
damaged: dañada
erased: borrada
Reproducibility: Reproducibilidad
"%d of %d tweets found": "%d de %d tuits hallados"
No check against the source tweets has been recorded.: No se ha registrado ninguna comprobación contra los tuits de origen.
reproduced: reproducida
consistent: coherente
inconclusive: no concluyente
diverged: divergente
What changed since %s: Qué cambió desde %s
All releases: Todas las versiones
Metadata: Metadatos

# An artifact
This file was withdrawn on %s.: Este archivo se retiró el %s.
Get it: Descárgalo
Load it: Cárgalo
Only the vectors that you need: Solo los vectores que necesitas
Get the vectors of up to %s different words without downloading the model. They have fastText's own digits, even for words that it never saw.: Obtén los vectores de hasta %s palabras distintas sin descargar el modelo. Tienen los mismos dígitos que da fastText, incluso para palabras que nunca vio.
Words, with spaces or line breaks between them: Palabras, separadas por espacios o saltos de línea
Download their vectors: Descargar sus vectores
This server works the vectors out from its copy of the model, and no signature covers them. To verify them, download the model and compute them yourself.: Este servidor calcula los vectores con su copia del modelo, y ninguna firma los respalda. Para verificarlos, descarga el modelo y calcúlalos por tu cuenta.
Most frequent words: Palabras más frecuentes
Word: Palabra
Columns and first rows: Columnas y primeras filas
Occurrences: Apariciones
Tweets by month: Tuits por mes
The figures: Las cifras
Metrics: Métricas
Measure: Medida
Value: Valor
"baseline: %s": "referencia: %s"
Model card: Ficha del modelo
"%s on %s": "%s en %s"
set it to your token: asígnale tu token
before any of Hugging Face's libraries is imported: antes de importar cualquier biblioteca de Hugging Face
Checks: Comprobaciones
error: error
warning: aviso
line %d: línea %d
"As the signed manifest records it:": "Así consta, en inglés, en el manifiesto firmado:"
"Waived:": "Excepción:"
The checks found nothing wrong with this file when it was published.: Las comprobaciones no encontraron ningún problema en este archivo al publicarlo.
Facts: Datos
Imported from: Importado de
This server: Este servidor
History: Historial
these bytes: estos bytes
Related files: Archivos relacionados
bytes: bytes
"yes": sí
"no": "no"

# A generated card
From release %s of %s, published on %s. This card was generated from the release's manifest.: De la versión %s de %s, publicada el %s. Esta ficha se generó a partir del manifiesto de la versión.
Model: Modelo
Hyper-parameters: Hiperparámetros
Use: Uso
Citation: Cita
fact: dato
value: valor
region: región
kind: tipo
licence: licencia
users (%s): usuarios (cifras %s)
tweets (%s): tuits (cifras %s)
tokens (%s): tokens (cifras %s)
documents behind the vocabulary (derived): documentos tras el vocabulario (cifra derivada)
words in the vocabulary (derived): palabras del vocabulario (cifra derivada)

# Releases and differences
Releases of %s: Versiones de %s
"A release never changes: its links give the same bytes, unless a file is withdrawn.": "Una versión nunca cambia: sus enlaces dan los mismos bytes, salvo que se retire un archivo."
Release: Versión
Published: Publicada
Size: Tamaño
yanked: desaconsejada
Newer releases: Versiones posteriores
Older releases: Versiones anteriores
Compare two releases: Comparar dos versiones
From: De
To: A
Compare: Comparar
"Added: %d. Changed: %d. Removed: %d. Unchanged: %d.": "Añadidos: %d. Modificados: %d. Quitados: %d. Sin cambios: %d."
Added: Añadidos
Changed: Modificados
Removed: Quitados
Withdrawn from %s: Retirados de %s
The file that it replaces was withdrawn.: El archivo al que sustituye se retiró.
path: ruta
none: nada
"%s (worse)": "%s (peor)"
"%s (better)": "%s (mejor)"

# Keys
How to verify a copy: Cómo verificar una copia
? Each release lists the SHA-256 of its files in SHA256SUMS, which is signed. Keep the key with your notes, and you can prove years later that a file is the one that was published.
: Cada versión da el SHA-256 de sus archivos en SHA256SUMS, que está firmado. Guarda la clave con tus notas y años después podrás demostrar que un archivo es el que se publicó.
The public key: La clave pública
Earlier keys: Claves anteriores
A release is signed by the key of its day. Each key has signed the one that followed it.: Cada versión está firmada con la clave de su momento. Cada clave firmó la que la sucedió.
since %s: desde el %s
Verify a copy of %s: Verificar una copia de %s
Is your copy of another release?: ¿Tu copia es de otra versión?
Show its lines: Ver sus líneas
? Run these lines inside the copy's folder, such as %s, where each file has the path that it has in the release. The trusted comment must name the collection and the release.
: Ejecuta estas líneas dentro de la carpeta de la copia, como %s, donde cada archivo tiene la ruta que tiene en la versión. El comentario de confianza debe nombrar la colección y la versión.
"Or with acervo, which needs no network:": "O con acervo, que no necesita conexión:"
Which collection is your copy of?: ¿De qué colección es tu copia?
"%d files": "%d archivos"
"This file is part of:": "Este archivo forma parte de:"
These files are no longer whole, since a withdrawal on %s.: Estos archivos ya no están completos, por un retiro del %s.
These files in %s: Estos archivos en %s
Previous files: Archivos anteriores
Next files: Archivos siguientes
The checks found nothing wrong with these files when they were published.: Las comprobaciones no encontraron ningún problema en estos archivos al publicarlos.
Shards and folders: Fragmentos y carpetas
And %d more, which acervo diff lists.: Y %d más, que acervo diff enumera.
added: añadido
changed: modificado
removed: eliminado

# Review
candidate: candidata
private: privada
"%s is a candidate: only holders of a token can see it, until a maintainer approves it.": "%s es una versión candidata: solo quien tenga un token puede verla, hasta que se apruebe."
See what changes from %s.: Ver qué cambia respecto a %s.
Sign in: Iniciar sesión
Sign out: Cerrar sesión
Signed in as %s: Sesión iniciada como %s
Access token: Token de acceso
Were you sent a token to see this?: ¿Te enviaron un token para ver esto?
Public releases need no sign-in. To see a candidate or a private collection, give the token that a maintainer sent you.: Las versiones públicas no requieren iniciar sesión. Para ver una versión candidata o una colección privada, introduce el token que te envió su responsable.
That token does not work. Check that it was copied whole, or ask for a new one.: Ese token no funciona. Comprueba que se copió entero o pide uno nuevo.
This browser can then read, and change nothing, for up to a week.: Este navegador podrá leer, sin cambiar nada, durante una semana como máximo.
