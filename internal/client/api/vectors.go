package api

// The limits of one request for vectors.
const (
	MaxVectors   = 100_000 // different words
	MaxWordsBody = 4 << 20 // bytes
)

// UnknownWordsHeader says how many of a reply's words the model's dictionary lacks.
const UnknownWordsHeader = "Acervo-Unknown-Words"

// VectorsPath returns the path at which a published fastText model gives vectors.
func VectorsPath(collection, release, path string) string {
	return Prefix + EscapePath("/collections/"+collection+"/releases/"+release+"/vectors/"+path)
}
