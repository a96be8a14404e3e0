package format_test

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/format/card"
	"github.com/ingeotec/acervo/internal/format/conllu"
	"github.com/ingeotec/acervo/internal/format/corpusstats"
	"github.com/ingeotec/acervo/internal/format/fasttext"
	"github.com/ingeotec/acervo/internal/format/keras"
	"github.com/ingeotec/acervo/internal/format/safetensors"
	"github.com/ingeotec/acervo/internal/format/sample"
	"github.com/ingeotec/acervo/internal/format/wordpiece"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

// Each limit of docs/reference/limits.md on a format is tried at its value, and just past it.
func TestLimits(t *testing.T) {
	padded := func(start string, size int) string { return start + strings.Repeat(" ", size-len(start)) }
	model := func(word string, dim int) []byte {
		bin, _ := fasttext.Build([]fasttext.Word{{Text: word, Count: 5, Vector: make([]float32, dim)}})
		return bin
	}
	numbered := func(format string, n int) (lines string) {
		for i := range n {
			lines += fmt.Sprintf(format, i)
		}
		return lines
	}
	for _, c := range []struct {
		format collection.Format
		limit  int
		says   string
		file   func(n int) string
	}{
		{sample.Name, 1 << 20, "longer than 1 MiB", func(n int) string { return "id\n" + padded("710338394438512641", n) + "\n" }},
		{corpusstats.Name, 16 << 20, "over 16 MiB", func(n int) string { return padded(`{"regions": {}}`, n) }},

		{fasttext.BinName, 4096, "limits are 4096", func(n int) string { return string(model("a", n)) }},
		{fasttext.BinName, 20, "limits are 4096 and 20", func(n int) string {
			const buckets, maxN = 40, 48 // their places in the header
			bin := model("a", 2)
			bin[buckets], bin[maxN] = 1, byte(n)
			return string(bin)
		}},
		{fasttext.BinName, 64 << 10, "longer than 65536", func(n int) string { return string(model(strings.Repeat("a", n), 2)) }},
		{fasttext.VecName, 4096, "limit is 4096", func(n int) string { return fmt.Sprintf("1 %d\na%s\n", n, strings.Repeat(" 1", n)) }},
		{fasttext.VecName, 256 << 10, "longer than 256 KiB", func(n int) string { return "1 2\n" + padded("a 1 2", n) + "\n" }},

		{keras.Name, 100_000, "100,000 objects", func(n int) string { return hdf5Groups(1, n-1, 0) }},
		{keras.Name, 64, "64 levels", func(n int) string { return hdf5Groups(n, 1, 0) }},
		{keras.Name, 63, "64 MiB", func(n int) string { return hdf5Groups(1, n-1, 1<<20) }},
		{wordpiece.Name, 16 << 20, "up to 16 MiB", func(n int) string { return padded("[PAD]", n) }},
		{safetensors.Name, 100e6, "limit of 100 MB", func(n int) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(n))) }},
		{conllu.Name, 1 << 20, "limit of 1 MiB", func(n int) string { return padded("#", n) + "\n" }},
		{conllu.Name, 16, "limit of 16 MiB", func(n int) string { return strings.Repeat(strings.Repeat("#", 1<<20-200)+"\n", n) }},

		{card.Name, 1 << 20, "limit of 1 MiB", func(n int) string { return "---\n" + padded("#", n-len("---\n\n---\n")) + "\n---\n" }},
		{card.Name, 500, "500 metrics", func(n int) string {
			return "---\nmodel-index:\n- name: a\n  results:\n  - task: {type: a}\n    dataset: {type: a, name: a}\n    metrics:\n" +
				numbered("    - {type: m%d, value: 1}\n", n) + "---\n"
		}},
		{card.Name, 7, "far longer", func(n int) string { return strings.Repeat("word ", n*2000) }}, // 10 kB each
		{card.Name, 1000, "1,000 keys", func(n int) string { return "---\n" + numbered("k%d: 1\n", n) + "---\n" }},
		{card.Name, 10_000, "depth", func(n int) string { return "---\na: " + strings.Repeat("[", n) + strings.Repeat("]", n) + "\n---\n" }},
		{card.Name, 1000, "1,000 bytes", func(n int) string { return "---\nlibrary_name: " + strings.Repeat("a", n) + "\n---\n" }},
	} {
		for _, n := range []int{c.limit, c.limit + 1} {
			findings := fmt.Sprint(checktest.InspectAs(t, c.format, "a", []byte(c.file(n))).Findings)
			if strings.Contains(findings, c.says) != (n > c.limit) {
				t.Errorf("%s, %q, at %d: %.300s", c.format, c.says, n, findings)
			}
			if c.format == keras.Name && strings.Contains(findings, "error") {
				t.Errorf("the HDF5 file is not sound: %s", findings)
			}
		}
	}
}

// hdf5Groups makes an HDF5 file of nested groups, the deepest of which holds
// width empty ones; h5py takes ten seconds over 100,000. Each group has at
// least namesSize bytes of names.
func hdf5Groups(depth, width, namesSize int) string {
	file := make([]byte, 96)
	put := func(fields ...any) (address int64) {
		address = int64(len(file))
		for _, field := range fields {
			file, _ = binary.Append(file, binary.LittleEndian, field)
		}
		return address
	}
	heapOf := func(count int) int64 {
		var names []byte
		for i := range count {
			names = fmt.Appendf(names, "%07d\x00", i)
		}
		names = append(names, make([]byte, max(namesSize-len(names), 0))...)
		return put([]byte("HEAP"), int32(0), []int64{int64(len(names)), -1, put(names)})
	}
	noNames := heapOf(0)
	group := func(children ...int64) int64 {
		heap, name := noNames, int64(0)
		if len(children) > 0 {
			heap = heapOf(len(children))
		}
		var leaves []int64 // each after its key
		for some := range slices.Chunk(children, 1000) {
			leaves = append(leaves, 0, put([]byte("SNOD"), []uint16{1, uint16(len(some))}))
			for _, child := range some {
				put([]int64{name, child, 0, 0, 0})
				name += 8
			}
		}
		tree := put([]byte("TREE"), []uint16{0, uint16(len(leaves) / 2)}, []int64{-1, -1}, leaves)
		const symbolTable = 0x11
		return put([]uint16{1, 1}, []int32{1, 24, 0}, []uint16{symbolTable, 16, 0, 0}, []int64{tree, heap})
	}
	level := make([]int64, width)
	for i := range level {
		level[i] = group()
	}
	for range depth {
		level = []int64{group(level...)}
	}
	copy(file, "\x89HDF\r\n\x1a\n\x00\x00\x00\x00\x00\x08\x08")
	binary.LittleEndian.PutUint64(file[40:], uint64(len(file)))
	binary.LittleEndian.PutUint64(file[64:], uint64(level[0]))
	return string(file)
}
