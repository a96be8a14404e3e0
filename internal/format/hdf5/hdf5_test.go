package hdf5_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format/hdf5"
	"github.com/ingeotec/acervo/internal/testbed/kerastest"
)

func open(data []byte) (*hdf5.File, error) { return hdf5.Open(bytes.NewReader(data), int64(len(data))) }

type countingReader struct {
	*bytes.Reader
	reads int
}

func (r *countingReader) ReadAt(p []byte, offset int64) (int, error) {
	r.reads++
	return r.Reader.ReadAt(p, offset)
}

func TestReadsInFewRequests(t *testing.T) {
	r := &countingReader{Reader: bytes.NewReader(kerastest.Keras24.Bytes())}
	file, err := hdf5.Open(r, r.Size())
	if err != nil {
		t.Fatal(err)
	}
	summaries, overlapping, err := file.Scan(r)
	if len(summaries) != 35+71 || overlapping != nil || err != nil || r.reads > 10 {
		t.Errorf("%d tensors in %d reads; overlapping %v, error %v", len(summaries), r.reads, overlapping, err)
	}
	o, _ := file.Root.Find("model_weights/embedding/embedding/embeddings:0")
	if d := o.Dataset; d.Offset != 29296 || d.Size != 12864 || d.Shape.String() != "(201, 16)" {
		t.Errorf("got %+v", d)
	}
}

func TestEveryTruncation(t *testing.T) {
	for _, fixture := range kerastest.Fixtures {
		data := fixture.Bytes()
		for size := 1; size < len(data); size++ {
			if _, err := open(data[:size]); !errors.Is(err, hdf5.ErrTruncated) {
				t.Fatalf("%s cut at %d: %v", fixture, size, err)
			}
		}
	}
}

func TestDamage(t *testing.T) {
	u64 := func(n uint64) string { return string(binary.LittleEndian.AppendUint64(nil, n)) }
	sound := kerastest.Keras24.Bytes()
	layout := bytes.Index(sound, []byte(u64(29296)+u64(12864)))
	for _, test := range []struct {
		offset      int
		patch, want string
	}{
		{64, u64(1 << 60), "object header at byte 1152921504606846976 lies beyond"},
		{96, "\x07", "unknown version 7"},
		{104, "\xff\xff\xff\xff", "lies beyond"},
		{114, "\xf8\xff", "shorter than its contents"},
		{120, u64(112) + u64(24), "reached twice"},
		{136, "TRUE", "does not start with TREE"},
		{680, "HEAT", "does not start with HEAP"},
		{688, u64(1 << 40), "lies beyond"},
		{2048, "GOAL", "does not start with GCOL"},
		{2056, u64(1 << 62), "lies beyond"},
		{2064, "\x63", "not in the heap"},
		{6144, "SNOB", "does not start with SNOD"},
		{6152, u64(1 << 20), "names in the group / are damaged"},
		{6160, u64(96), "inside itself"},
		{layout, u64(333000), "beyond the end"},
		{layout + 8, u64(12860), "takes 12864"},
	} {
		data := slices.Clone(sound)
		copy(data[test.offset:], test.patch)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := open(data)
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), test.want) || errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("at %d: got %v, want %q", test.offset, err, test.want)
		}
		if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 2<<20 {
			t.Errorf("at %d: allocated %d bytes", test.offset, allocated)
		}
	}

	copy(sound[layout:], u64(29296+8000))
	file, err := open(sound)
	if err != nil {
		t.Fatal(err)
	}
	if _, overlapping, err := file.Scan(bytes.NewReader(sound)); len(overlapping) == 0 || err != nil {
		t.Errorf("got %v, %v; want overlapping tensors", overlapping, err)
	}
}

func FuzzOpen(f *testing.F) {
	// The first kilobytes hold the root group, and fuzz faster than a whole model.
	start := kerastest.Keras24.Bytes()[:8<<10]
	binary.LittleEndian.PutUint64(start[40:], 8<<10)
	f.Add(start)
	f.Fuzz(func(t *testing.T, data []byte) {
		if file, err := open(data); err == nil {
			if _, _, err := file.Scan(bytes.NewReader(data)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
