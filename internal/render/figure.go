package render

// A Figure is a picture to be kept in a file beside the document that shows it.
type Figure struct {
	Name string // of its file
	Alt  string
	SVG  []byte
}

// Figures are pictures, in the rows in which a document shows them.
type Figures struct {
	Rows    [][]Figure
	Pending bool // what they would show is still being computed
}
