package parquet

import (
	"encoding/json"
	"fmt"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ingeotec/acervo/internal/format/dataset"
)

// The types that Parquet has and text lacks.
const (
	typeBinary    dataset.Type = "binary"
	typeInt32     dataset.Type = "int32"
	typeFloat16   dataset.Type = "float16"
	typeFloat32   dataset.Type = "float32"
	typeDecimal   dataset.Type = "decimal"
	typeDate      dataset.Type = "date"
	typeTime      dataset.Type = "time"
	typeTimestamp dataset.Type = "timestamp"
	typeMap       dataset.Type = "map"
)

// maxClasses keeps the names of classes from swelling a manifest, which has them for each shard.
const maxClasses = 200

func columnsOf(file *parquet.File) []dataset.Column {
	columns := fieldsOf(file.Root())
	features := featuresOf(file)
	for i, column := range columns {
		var feature struct {
			Type  string   `json:"_type"`
			Names []string `json:"names"`
		}
		err := json.Unmarshal(features[column.Name], &feature)
		if err == nil && feature.Type == "ClassLabel" && len(feature.Names) <= maxClasses {
			columns[i].Classes = feature.Names
		}
	}
	return columns
}

// featuresOf returns what the datasets library recorded of each column, if it wrote the file.
func featuresOf(file *parquet.File) map[string]json.RawMessage {
	var recorded struct {
		Info struct {
			Features map[string]json.RawMessage `json:"features"`
		} `json:"info"`
	}
	text, _ := file.Lookup("huggingface")
	_ = json.Unmarshal([]byte(text), &recorded)
	return recorded.Info.Features
}

func fieldsOf(group *parquet.Column) (fields []dataset.Column) {
	for _, c := range group.Columns() {
		field := describe(c)
		if c.Repeated() {
			field.Type = dataset.ListOf(field.Type)
		}
		fields = append(fields, field)
	}
	return fields
}

// describe gives the type of one of a column's values, whether or not they repeat.
func describe(c *parquet.Column) dataset.Column {
	if c.Leaf() {
		return dataset.Column{Name: c.Name(), Type: typeOf(c.Type())}
	}
	if element := elementOf(c); element != nil {
		described := describe(element)
		return dataset.Column{Name: c.Name(), Type: dataset.ListOf(described.Type), Fields: described.Fields}
	}
	if _, isMap := annotationOf(c.Type()).(*format.MapType); isMap {
		return dataset.Column{Name: c.Name(), Type: typeMap}
	}
	return dataset.Column{Name: c.Name(), Type: dataset.Struct, Fields: fieldsOf(c)}
}

// elementOf returns what a list holds, or nil if the column is none. Old writers
// leave out the repeated group between the two.
func elementOf(c *parquet.Column) *parquet.Column {
	if _, isList := annotationOf(c.Type()).(*format.ListType); !isList || len(c.Columns()) != 1 {
		return nil
	}
	repeated := c.Columns()[0]
	if len(repeated.Columns()) == 1 && repeated.Name() != "array" {
		return repeated.Columns()[0]
	}
	return repeated
}

func annotationOf(t parquet.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

var physicalTypes = map[parquet.Kind]dataset.Type{
	parquet.Boolean: dataset.Bool, parquet.Int32: typeInt32, parquet.Int64: dataset.Int64, parquet.Int96: typeTimestamp,
	parquet.Float: typeFloat32, parquet.Double: dataset.Float64, parquet.ByteArray: typeBinary, parquet.FixedLenByteArray: typeBinary,
}

func typeOf(t parquet.Type) dataset.Type {
	switch annotation := annotationOf(t).(type) {
	case *format.NullType:
		return dataset.Null
	case *format.StringType, *format.EnumType, *format.JsonType:
		return dataset.String
	case *format.IntType:
		if annotation.IsSigned {
			return dataset.Type(fmt.Sprint("int", annotation.BitWidth))
		}
		return dataset.Type(fmt.Sprint("uint", annotation.BitWidth))
	case *format.Float16Type:
		return typeFloat16
	case *format.DecimalType:
		return typeDecimal
	case *format.DateType:
		return typeDate
	case *format.TimeType:
		return typeTime
	case *format.TimestampType:
		return typeTimestamp
	}
	return physicalTypes[t.Kind()]
}
