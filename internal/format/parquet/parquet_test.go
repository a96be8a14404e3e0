package parquet_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/ingeotec/acervo/internal/base/pack"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/format/dataset"
	"github.com/ingeotec/acervo/internal/format/parquet"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed"
	"github.com/ingeotec/acervo/internal/testbed/checktest"
)

const splits = `
name: lab
kinds:
  - name: data
    format: parquet
    variants: [{name: train, path: "train-*.parquet"}, {name: test, path: "test-*.parquet"}]
`

func read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func inspect(t testing.TB, data string) check.Inspection {
	return checktest.InspectAs(t, parquet.Name, "a.parquet", []byte(data))
}

func TestWhatPythonWrites(t *testing.T) {
	dir := t.TempDir()
	write := exec.Command(testbed.LabPython(t), "testdata/write.py", dir)
	write.Env = append(os.Environ(), testbed.Offline...)
	if output, err := write.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	written := func(name string) string { return read(t, filepath.Join(dir, name)) }

	t.Run("every codec and encoding gives the same rows", func(t *testing.T) {
		files := checktest.Texts{".grid.yaml": splits}
		shards, _ := filepath.Glob(filepath.Join(dir, "t*-*.parquet"))
		for _, path := range shards {
			files[filepath.Base(path)] = read(t, path)
		}
		files.Give(t, nil, "it shares 120 rows with train-*.parquet, out of its 12,000…dataset/shared-rows")
	})
	t.Run("a row group longer than the window", func(t *testing.T) {
		files := checktest.Texts{".grid.yaml": splits, "train-0.parquet": written("long-train.parquet"), "test-0.parquet": written("long-test.parquet")}
		files.Give(t, nil, "it shares 6 rows")
	})
	t.Run("facts", func(t *testing.T) {
		const text = `{"rows":2,"columns":[{"name":"id","type":"int64"},{"name":"text","type":"string"},{"name":"score","type":"float64"},{"name":"ok","type":"bool"}]`
		for name, want := range map[string]string{
			"pandas.parquet": `{"rows":2,"columns":[{"name":"text","type":"string"},{"name":"kind","type":"string"},{"name":"n","type":"float64"},` +
				`{"name":"__index_level_0__","type":"int64"}]}`,
			"datasets.parquet": `{"rows":2,"columns":[{"name":"label","type":"int64","classes":["no","yes"]},{"name":"vector","type":"list\u003cfloat32\u003e"}]}`,
			"datasets.jsonl":   text + "}",
			"pandas.jsonl":     text + "}",
			"datasets.csv":     text + "}",
			"pandas.csv":       text + `,"separator":"\t"}`,
		} {
			got := checktest.InspectAs(t, collection.Format(filepath.Ext(name)[1:]), name, []byte(written(name)))
			if got.Facts.String() != want || got.Findings != nil {
				t.Errorf("%s: got %s %v", name, got.Facts, got.Findings)
			}
		}
	})
	t.Run("a flipped bit in a page with a checksum", func(t *testing.T) {
		data := []byte(written("test-pages.parquet"))
		data[100] ^= 1
		checktest.ExpectFindings(t, "flipped", inspect(t, string(data)), `parquet/corrupt: row group 1, column "id"`)
	})
}

// testdata/nested.parquet is the spark.parquet of write.py.
func TestColumnsAndFirstRows(t *testing.T) {
	got, err := parquet.Format.Preview(inspect(t, read(t, "testdata/nested.parquet")))
	if err != nil || len(got.Rows) != 3 {
		t.Fatal(got, err)
	}
	var lines []string
	for i, column := range got.Columns {
		lines = append(lines, fmt.Sprintf("%s %s: %s | %s", column.Name, column.Type, got.Rows[0][i], got.Rows[1][i]))
	}
	want := []string{
		"id int64: 1000000 | 1000001",
		"text string: año número 0 | año número 1",
		"label string: a | ",
		"ok bool: true | false",
		"small int8: 0 | -1",
		"score float32: 0 | 0.25",
		"tokens list<string>: [w0, w1] | [w0]",
		"spans list<{start: int64, tags: list<string>}>: start: [0], tags: [x] | start: [1], tags: [x]",
		"counts map: key_value.key: [k], key_value.value: [0] | key_value.key: [k], key_value.value: [1]",
		"day date: 2020-01-01 | 2020-01-02",
		"at timestamp: 2020-01-02 03:04:00 | 2020-01-02 03:04:01",
		"price decimal: -1.50 | -1.49",
		"blob binary: (16 bytes) | (16 bytes)",
		"nothing null:  | ",
	}
	if diff := cmp.Diff(want, lines); diff != "" {
		t.Error(diff)
	}
}

type row struct {
	Text string `parquet:"text,plain"`
	ID   int64  `parquet:"id"`
}

func fileOf[Row any](t testing.TB, rows []Row, options ...parquetgo.WriterOption) string {
	var file bytes.Buffer
	if err := parquetgo.Write(&file, rows, options...); err != nil {
		t.Fatal(err)
	}
	return file.String()
}

func encode(t testing.TB, value any) string {
	data, err := thrift.Marshal(new(thrift.CompactProtocol), value)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func withFooter(body, footer string) string {
	return body + footer + string(binary.LittleEndian.AppendUint32(nil, uint32(len(footer)))) + "PAR1"
}

// onePage returns a file of one row and one column of strings, as edit leaves its headers.
func onePage(t testing.TB, page string, edit func(*format.FileMetaData, *format.PageHeader)) string {
	header := format.PageHeader{
		UncompressedPageSize: int32(len(page)), CompressedPageSize: int32(len(page)),
		DataPageHeader: thrift.New(format.DataPageHeader{NumValues: 1}),
	}
	chunk := format.ColumnMetaData{Type: format.ByteArray, PathInSchema: []string{"text"}, NumValues: 1, DataPageOffset: 4}
	footer := format.FileMetaData{
		NumRows: 1,
		Schema: []format.SchemaElement{
			{Name: "schema", NumChildren: thrift.New[int32](1)},
			{Name: "text", Type: thrift.New(format.ByteArray), RepetitionType: thrift.New(format.Required), LogicalType: format.LogicalType{Value: &format.StringType{}}},
		},
		RowGroups: []format.RowGroup{{NumRows: 1, Columns: []format.ColumnChunk{{MetaData: chunk}}}},
	}
	edit(&footer, &header)
	pages := encode(t, &header) + page
	footer.RowGroups[0].Columns[0].MetaData.TotalCompressedSize += int64(len(pages))
	return withFooter("PAR1"+pages, encode(t, &footer))
}

func TestLiesAreRefusedInLittleMemory(t *testing.T) {
	type (
		footer = *format.FileMetaData
		header = *format.PageHeader
	)
	const page = "\x04\x00\x00\x00hola"
	chunk := func(f footer) *format.ColumnMetaData { return &f.RowGroups[0].Columns[0].MetaData }
	sound := onePage(t, page, func(footer, header) {})
	packed := func(codec format.CompressionCodec) string {
		bomb, err := parquetgo.LookupCompressionCodec(codec).Encode(nil, make([]byte, 24<<20))
		if err != nil {
			t.Fatal(err)
		}
		return onePage(t, string(bomb), func(f footer, h header) { chunk(f).Codec, h.UncompressedPageSize = codec, 8 })
	}
	encoded := func(encoding format.Encoding, page string) string {
		return onePage(t, page, func(_ footer, h header) { h.DataPageHeader.V.Encoding = encoding })
	}
	const billionLengths = "\x80\x01\x04\x80\x94\xeb\xdc\x03\x00"

	for name, c := range map[string]struct{ data, want string }{
		"sound":           {sound, ""},
		"cut":             {sound[:len(sound)-9], "parquet/truncated"},
		"only magic":      {"PAR1", "parquet/truncated"},
		"not Parquet":     {"id,text\n1,hola\n", "parquet/corrupt: does not start"},
		"not UTF-8":       {onePage(t, "\x04\x00\x00\x00a\xf1os", func(footer, header) {}), "parquet/corrupt: not UTF-8"},
		"footer's length": {sound[:len(sound)-8] + "\xff\xff\xff\x7fPAR1", "parquet/corrupt: the footer claims 2.1 GB"},
		"deep footer":     {withFooter("PAR1", strings.Repeat("\xfc", 1<<20)), "parquet/corrupt: nested too deep"},
		"long schema":     {withFooter("PAR1", "\x29\xfc\xff\xff\xff\x7f"), "dataset/past-limit"},
		"file's rows":     {onePage(t, page, func(f footer, _ header) { f.NumRows = 2 }), "parquet/corrupt: promises 2 rows"},
		"group's rows":    {onePage(t, page, func(f footer, _ header) { f.RowGroups[0].NumRows = 1 << 50 }), "parquet/corrupt: fewer rows"},
		"chunk's size":    {onePage(t, page, func(f footer, _ header) { chunk(f).TotalCompressedSize = 1 << 40 }), "parquet/corrupt: outside the file"},
		"packed size":     {onePage(t, page, func(_ footer, h header) { h.CompressedPageSize = 1 << 30 }), "parquet/corrupt: more bytes than its column"},
		"unpacked size":   {onePage(t, page, func(_ footer, h header) { h.UncompressedPageSize = 1 << 28 }), "dataset/past-limit"},
		"page's values":   {onePage(t, page, func(_ footer, h header) { h.DataPageHeader.V.NumValues = 1 << 30 }), "dataset/past-limit"},
		"string's length": {onePage(t, "\xff\xff\xff\x7fhola", func(footer, header) {}), "parquet/corrupt"},
		"delta lengths":   {encoded(format.DeltaLengthByteArray, billionLengths), "parquet/corrupt"},
		"delta prefixes":  {encoded(format.DeltaByteArray, billionLengths), "parquet/corrupt"},
		"snappy":          {packed(format.Snappy), "parquet/corrupt"},
		"zstd":            {packed(format.Zstd), "parquet/corrupt"},
		"gzip":            {packed(format.Gzip), "parquet/corrupt"},
		"lz4":             {packed(format.Lz4Raw), "parquet/corrupt"},
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		got := inspect(t, c.data)
		runtime.ReadMemStats(&after)
		checktest.ExpectFindings(t, name, got, c.want)
		if taken := after.TotalAlloc - before.TotalAlloc; taken > 16<<20 {
			t.Errorf("%s: took %d bytes", name, taken)
		}
	}
}

// The lists are longer than a run, and the two files cut them into pages at other places.
func TestListsAreSharedOnlyIfAllTheirValuesAre(t *testing.T) {
	type example struct {
		Score  *float64 `parquet:"score"`
		Tokens []int32  `parquet:"tokens,list"`
	}
	examples := func(from, to int) (rows []example) {
		for i := from; i < to; i++ {
			row := example{Tokens: []int32{int32(i), -1}}
			if i%3 == 0 {
				row.Score = new(float64(i))
			}
			for n := range int32(i * 37 % 1500) {
				row.Tokens = append(row.Tokens, n)
			}
			rows = append(rows, row)
		}
		return rows
	}
	train, test := examples(0, 300), examples(250, 350)
	slices.Reverse(test[0].Tokens)
	test[1].Tokens[len(test[1].Tokens)-1]++
	test[2].Score = nil

	files := checktest.Texts{
		".grid.yaml":      splits,
		"train-0.parquet": fileOf(t, train, parquetgo.PageBufferSize(1<<20)), // which is read ahead
		"test-0.parquet":  fileOf(t, test, parquetgo.PageBufferSize(5000)),
	}
	files.Give(t, nil, "it shares 47 rows")
}

func TestTextBesideTweetIDs(t *testing.T) {
	var rows []row
	for i := range int64(3000) {
		rows = append(rows, row{fmt.Sprint("un texto de muchas palabras, el número ", i), 1050118621198921728 + i})
	}
	files := checktest.Texts{".grid.yaml": splits, "train-0.parquet": fileOf(t, rows)}
	files.Give(t, nil, `the column "text"…dataset/tweet-text`)
	files[".grid.yaml"] += "tweets: {first_year: 2016, last_year: 2019}\n"
	files.Give(t, nil, `the column "text"…table/tweet-text`)
}

func TestOnlyChunksThatAreCompressedWellTravelRaw(t *testing.T) {
	for codec, want := range map[compress.Codec]int{&parquetgo.Zstd: 1, &parquetgo.Snappy: 0, &parquetgo.Uncompressed: 0} {
		file := fileOf(t, []row{{"hola", 1}}, parquetgo.Compression(codec))
		layout := parquet.Format.Layout([]byte(file), strings.NewReader(file), int64(len(file)))
		if len(layout) != want || want > 0 && (layout[0].Offset != 4 || layout[0].Kind != pack.Raw) {
			t.Errorf("%v: got %+v", codec, layout)
		}
	}
}

func TestASecretInAPackedPageIsFound(t *testing.T) {
	token := "hf_" + strings.Repeat("QwErTyUiOpAsDfGhJ", 2)
	file := fileOf(t, []row{{Text: "before"}, {Text: token}, {Text: "after"}}, parquetgo.Compression(&parquetgo.Gzip))
	checktest.ExpectFindings(t, "token", inspect(t, file), `file/secret: the column "text" holds a Hugging Face token`)
}

func FuzzParquet(f *testing.F) {
	f.Add(read(f, "testdata/nested.parquet"))
	f.Add(onePage(f, "\x04\x00\x00\x00hola", func(*format.FileMetaData, *format.PageHeader) {}))
	f.Add(fileOf(f, []row{{"hola", 1}, {"adiós", 2}}, parquetgo.Compression(&parquetgo.Zstd)))
	f.Fuzz(func(t *testing.T, data string) {
		got := inspect(t, data)
		if got.Findings == nil && (got.Facts == nil || release.FactsAs[dataset.Facts](got.Facts).Rows < 0) {
			t.Fatalf("no finding, but the facts %s", got.Facts)
		}
	})
}

func TestInspectionsChangeOnlyWithTheVersion(t *testing.T) {
	checktest.Pin(t, parquet.Format, checktest.Texts{"nested.parquet": read(t, "testdata/nested.parquet")})
}
