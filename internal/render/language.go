package render

import (
	"cmp"
	"reflect"
	"strings"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
	"golang.org/x/text/number"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// A Language writes phrases, numbers and dates for its readers. The zero value is English.
type Language struct {
	Code    string
	Phrases map[string]string // by their English
}

func (l Language) printer() *message.Printer {
	return message.NewPrinter(language.Make(cmp.Or(l.Code, "en")))
}

// Say translates English, which has the verbs of fmt if there are arguments.
func (l Language) Say(english string, args ...any) string {
	text := cmp.Or(l.Phrases[english], english)
	if len(args) == 0 {
		return text
	}
	return l.printer().Sprintf(text, args...)
}

// Number writes a number of any type. It leaves a nil *int64 blank.
func (l Language) Number(n any) string {
	if pointer := reflect.ValueOf(n); pointer.Kind() == reflect.Pointer {
		if pointer.IsNil() {
			return ""
		}
		n = pointer.Elem().Interface()
	}
	return l.printer().Sprint(number.Decimal(n, number.MaxFractionDigits(4)))
}

// Size writes a number of bytes, rounded, so that no line breaks within it.
func (l Language) Size(bytes int64) string {
	point := strings.Trim(l.Number(1.1), "1")
	return strings.NewReplacer(" ", "\u00a0", ".", point).Replace(words.Bytes(bytes))
}

// Date writes a day.
func (l Language) Date(t time.Time) string {
	t = t.UTC()
	return l.Say("%[1]s %[2]s %[3]s", t.Format("2"), l.Say(t.Month().String()), t.Format("2006"))
}

// Measure names a metric with the data that it was measured on.
func (l Language) Measure(m release.Metric) string {
	return l.Say("%s on %s", cmp.Or(m.Name, m.Type), m.Data())
}

// Region names a region. The pooled one is called what it is unless the
// definition gives it a name, since ALL reads as "every region".
func (l Language) Region(c *collection.Collection, code string) string {
	region, _ := c.Region(code)
	if code == collection.All && cmp.Or(region.Name, code) == code {
		return l.Say("Pooled regions")
	}
	return region.Label(l.Code)
}
