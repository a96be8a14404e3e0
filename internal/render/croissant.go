package render

import (
	"encoding/json"
	"net/url"
	"strings"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

// A recordSet describes the rows of one file. Croissant can join files only if
// they lie in one archive or git repository, so each shard has its own.
type recordSet struct {
	Type        string  `json:"@type"`
	ID          string  `json:"@id"`
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Fields      []field `json:"field"`
}

type field struct {
	Type     string      `json:"@type"`
	ID       string      `json:"@id"`
	Name     string      `json:"name"`
	DataType string      `json:"dataType"`
	Repeated bool        `json:"repeated,omitempty"`
	Source   fieldSource `json:"source"`
}

type fieldSource struct {
	File struct {
		ID string `json:"@id"`
	} `json:"fileObject"`
	Extract struct {
		Column string `json:"column"`
	} `json:"extract"`
}

// maxFields keeps the description of very many shards to a few megabytes.
const maxFields = 20_000

// Croissant returns the release's metadata, its files and the columns of its tables in Croissant 1.0.
func (p Published) Croissant() ([]byte, error) {
	d := p.linkedData("cr:FileObject")
	d.Context, d.Type = croissantContext(), "sc:Dataset"
	d.ConformsTo, d.CiteAs = "http://mlcommons.org/croissant/1.0", p.BibTeX()
	fields := 0
	for i, a := range p.Offered() {
		file := &d.Distribution[i]
		file.ID = strings.TrimPrefix(file.URL, p.FileURL(""))
		kind, facts, isTable := tableOf(a)
		mediaType := kind.mediaTypeWith(facts.Separator)
		if !isTable || mediaType == "" {
			continue
		}
		file.Format = mediaType
		if records := recordsOf(*file, a.Cell.String(), facts.Columns); records.Fields != nil && fields < maxFields {
			d.RecordSets = append(d.RecordSets, records)
			fields += len(records.Fields)
		}
	}
	return json.MarshalIndent(d, "", "  ")
}

// mediaTypeWith returns "" if no media type would tell a reader of the separator.
func (t tableType) mediaTypeWith(separator string) string {
	if t.builder != csvBuilder {
		return t.mediaType
	}
	return map[string]string{"": "text/csv", "\t": "text/tab-separated-values"}[separator]
}

// recordsOf leaves out the columns whose values have parts, such as structs and lists of lists.
func recordsOf(file download, cell string, columns []dataset.Column) recordSet {
	records := recordSet{Type: "cr:RecordSet", ID: "records/" + file.ID, Description: "The rows of " + file.Name + ", of " + cell + "."}
	records.Name = records.ID
	for _, column := range columns {
		element, isList := column.Type.Element()
		if !isList {
			element = column.Type
		}
		f := field{Type: "cr:Field", ID: records.ID + "/" + url.PathEscape(column.Name), DataType: dataTypeOf(element), Repeated: isList}
		f.Name = f.ID
		f.Source.File.ID = file.ID
		f.Source.Extract.Column = column.Name
		if f.DataType != "" && column.Name != "" {
			records.Fields = append(records.Fields, f)
		}
	}
	return records
}

func dataTypeOf(t dataset.Type) string {
	switch strings.TrimRight(string(t), "0123456789") {
	case "int", "uint":
		return "sc:Integer"
	case "float", "decimal":
		return "sc:Float"
	case "bool":
		return "sc:Boolean"
	case "string":
		return "sc:Text"
	case "date", "timestamp":
		return "sc:Date"
	default:
		return ""
	}
}

// croissantContext is the context that the specification gives. Readers expect all of it.
func croissantContext() map[string]any {
	typed := func(id, kind string) any { return map[string]string{"@id": id, "@type": kind} }
	terms := map[string]any{
		"@language": "en", "@vocab": "https://schema.org/", "sc": "https://schema.org/", "dct": "http://purl.org/dc/terms/",
		"cr": "http://mlcommons.org/croissant/", "rai": "http://mlcommons.org/croissant/RAI/", "conformsTo": "dct:conformsTo",
		"data": typed("cr:data", "@json"), "dataType": typed("cr:dataType", "@vocab"), "examples": typed("cr:examples", "@json"),
	}
	for term := range strings.FieldsSeq("citeAs column extract field fileObject fileProperty fileSet format includes isLiveDataset " +
		"jsonPath key md5 parentField path recordSet references regex repeated replace separator source subField transform") {
		terms[term] = "cr:" + term
	}
	return terms
}
