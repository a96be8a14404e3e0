package check

import (
	"reflect"
	"testing"

	"github.com/ingeotec/acervo/internal/release/collection"
)

func TestKeysAreThoseThatCatalogsHold(t *testing.T) {
	subject := Subject{
		Path:     "fasttext/MX-32d.bin",
		Cell:     collection.Cell{Region: "MX", Kind: "fasttext-bin", Variant: "32"},
		Size:     1234,
		Format:   "fasttext-bin",
		Tweets:   collection.Tweets{FirstYear: 2016, LastYear: 2019, UTCOffset: -6, Pipeline: "regional-spanish/1", MaxSharedIDs: 7},
		Language: []string{"es"},
		Version:  4,
	}
	if got, want := subject.Key(), "4-b50b5c9ce5da9a674f1abdf6dbbc3562"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if got, want := (Subject{Version: 4}).Key(), "4-335d533e31be87c3529c439cdc234fb2"; got != want {
		t.Errorf("with nothing set: got %s, want %s", got, want)
	}
}

func TestEveryFieldOfASubjectChangesItsKey(t *testing.T) {
	var subject Subject
	blank := subject.Key()
	var try func(name string, field reflect.Value)
	try = func(name string, field reflect.Value) {
		switch field.Kind() {
		case reflect.Struct:
			for i := range field.NumField() {
				try(field.Type().Field(i).Name, field.Field(i))
			}
			return
		case reflect.String:
			field.SetString("a")
		case reflect.Slice:
			field.Set(reflect.MakeSlice(field.Type(), 1, 1))
		case reflect.Bool:
			field.SetBool(true)
		default:
			field.SetInt(1)
		}
		if subject.Key() == blank {
			t.Errorf("the key leaves out %s", name)
		}
		field.SetZero()
	}
	try("", reflect.ValueOf(&subject).Elem())
}
