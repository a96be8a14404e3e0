package release

import (
	"strings"
	"testing"

	utf "golang.org/x/text/encoding/unicode"
)

func TestNotesAsPeopleSaveThem(t *testing.T) {
	const want = "Añade México.\n\n- one\n  - two"
	windows := strings.ReplaceAll(want+"\n", "\n", "\r\n")
	wide, _ := utf.UTF16(utf.LittleEndian, utf.UseBOM).NewEncoder().String(windows)
	for name, saved := range map[string]string{
		"clean":       want,
		"Notepad":     "\ufeff" + windows,
		"PowerShell":  wide,
		"old Mac":     strings.ReplaceAll(want, "\n", "\r"),
		"blank edges": "\n \n" + strings.ReplaceAll(want, "\n", " \n") + "\n\n",
	} {
		if got, err := parseNotes([]byte(saved)); got != want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestNotesThatAreRefused(t *testing.T) {
	for saved, want := range map[string]string{
		"\ufeff \r\n":                     "empty",
		"\nfine\nM\xe9xico":               "line 3",
		"\x1b[2J":                         "line 1",
		strings.Repeat("a", MaxNotes+1):   "64 KiB",
		strings.Repeat("a", 100*MaxNotes): "64 KiB",
	} {
		if _, err := parseNotes([]byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %q", saved, err, want)
		}
	}
}

func FuzzNotes(f *testing.F) {
	f.Add([]byte("\xff\xfea\x00\r\x00\n\x00"))
	f.Add([]byte("one\r\n\r\ntwo "))
	f.Fuzz(func(t *testing.T, saved []byte) {
		if notes, err := parseNotes(saved); err == nil && ValidateNotes(notes) != nil {
			t.Errorf("the daemon would refuse %q", notes)
		}
	})
}
