package pickle

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func read(text string) (Pickle, error) { return Read(bufio.NewReader(strings.NewReader(text))) }

// ordered is OrderedDict(a=(-1, 300, 2**40, None, True), b=["a"]) in protocol 4.
const ordered = "\x80\x04\x95\x45\x00\x00\x00\x00\x00\x00\x00\x8c\x0bcollections\x94\x8c\x0bOrderedDict\x94\x93\x94)R\x94(\x8c\x01a\x94" +
	"(J\xff\xff\xff\xffM,\x01\x8a\x06\x00\x00\x00\x00\x00\x01N\x88t\x94\x8c\x01b\x94]\x94h\x04au."

func TestValuesAreReadAndNothingIsCalled(t *testing.T) {
	const class Name = "collections.OrderedDict"
	want := Pickle{Names: []Name{class}, Value: &Object{Callee: class, Arguments: Tuple{}, Items: []Value{
		"a", Tuple{int64(-1), int64(300), int64(1 << 40), nil, true},
		"b", &Object{Elements: []Value{"a"}},
	}}}
	got, err := read(ordered)
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
	for size := range len(ordered) {
		if _, err := read(ordered[:size]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut at %d: got %v", size, err)
		}
	}
}

func TestEveryImportIsNamed(t *testing.T) {
	for text, want := range map[string]Name{
		"\x80\x02cmath\nsqrt\nK\x04\x85R.":                            "math.sqrt",
		"\x80\x02cmath\nsqrt\n\xff":                                   "math.sqrt", // it breaks later
		"\x80\x04\x8c\x04math\x94\x8c\x04sqrt\x94h\x00h\x01\x93.":     "math.sqrt", // by way of the memo
		"\x80\x04\x8c\x05torch\x8c\x16_utils._rebuild_tensor\x93\x2e": "torch:_utils._rebuild_tensor",
	} {
		if got, _ := read(text); !slices.Equal(got.Names, []Name{want}) {
			t.Errorf("%q: got %q", text, got.Names)
		}
	}
}

func TestWhatCannotBeFollowedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"(imath\nsqrt\n.":                      "instruction 0x69",
		"\x82\x01.":                            "instruction 0x82",
		"N\x8c\x01a\x93.":                      "works out a name",
		"N(\x85.":                              "has not made",
		"h\x07.":                               "has not made",
		"t.":                                   "has not opened",
		"NNa.":                                 "holds nothing",
		"}(Nu.":                                "no value",
		"\x8d\xff\xff\xff\xff\xff\xff\xff\xff": "64 MiB",
		strings.Repeat("\x80\x02", 2_000_001):  "2,000,000 instructions",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(ordered)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := read(text); err == nil && !strings.Contains(text, ".") {
			t.Fatal("a pickle with no end was read")
		}
	})
}
