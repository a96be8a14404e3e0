//go:build linux

package soak

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed"
)

const (
	memoryCap = 512 << 20
	cpuCap    = 20 // seconds, which a busy machine does not stretch
	endless   = memoryCap * 5 / 4
)

// capped returns the command, in a process that the kernel ends past the caps.
func capped(t *testing.T) string {
	binary, err := testbed.Binary()
	must(t, err)
	return script(t, fmt.Sprintf(`ulimit -d %d && ulimit -t %d && GOMAXPROCS=2 exec '%s' "$@"`, memoryCap>>10, cpuCap, binary))
}

// An input is a file's first bytes, and its size if zeros follow them.
type input struct {
	head string
	size int64
}

func text(head string) input { return input{head: head} }

func gzipped(s string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return packed.String()
}

// bomb unpacks to head, and then to unit without end.
func bomb(head, unit string) input {
	return text(gzipped(head) + strings.Repeat(gzipped(strings.Repeat(unit, 1<<20/len(unit))), endless>>20))
}

func littleEndian(values ...any) string {
	var data []byte
	for _, v := range values {
		data, _ = binary.Append(data, binary.LittleEndian, v)
	}
	return string(data)
}

// aliasBomb is YAML in which each line stands for nine of the one before.
func aliasBomb(key string) string {
	yaml := key + ":\n- &a0 [x, x, x, x, x, x, x, x, x]\n"
	for i := range 30 {
		yaml += fmt.Sprintf("- &a%d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 9))
	}
	return yaml
}

func numbered(format string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, format, i)
	}
	return lines.String()
}

const formats = `
name: formats
title: Other formats
regions: [{code: MX, name: Mexico}]
kinds:
  - {name: treebank, format: conllu, path: "{region}.conllu"}
  - {name: tagger, format: safetensors, path: "{region}.safetensors"}
`

func TestCommandsAtTheirLimits(t *testing.T) {
	const (
		vocabulary = "token\tndocs\tidf\n"
		other      = "check FILE --collection formats.yaml"
		defined    = "check . --collection FILE"
		settings   = "serve --listen 127.0.0.1:0 --config FILE"
		build      = "corpus build FILE --out out"
	)
	long := strings.Repeat("a", 2<<20)
	modelHead := littleEndian(int32(793712314), int32(12), [12]int32{8, 5, 5, 5, 5, 1, 2, 1, 1 << 30, 3, 6, 100}, 1e-4)
	nested := `{"id":1}`
	for range 50 {
		nested = gzipped(nested)
	}
	command := capped(t)
	for _, c := range []struct {
		name, file string
		input      input
		args, want string
	}{
		{"gzip bomb", "sample-id-MX.tsv.gz", bomb("id\n", "1234567890123456789\n"), "check FILE", `100 times`},
		{"gzip bomb of blank lines", "MX.tsv.gz", bomb(vocabulary, "\n"), "check FILE", `100 times`},
		{"endless line in gzip", "MX.tsv.gz", bomb(vocabulary, "a"), "check FILE", `file/past-limit`},
		{"endless line in a table", "MX.tsv", input{vocabulary + long, endless}, "check FILE", `1 MiB`},
		{"endless line in a .vec", "MX-8d.vec", input{"1 8\n" + long, endless}, "check FILE", `256 KiB`},
		{"endless line in a treebank", "MX.conllu", input{long, endless}, other, `1 MiB`},
		{"endless sentence", "MX.conllu", text(strings.Repeat("# "+long[:1000]+"\n", 20_000)), other, `16 MiB`},
		{"endless word pieces", "vocab_file_All.txt", input{"[PAD]\n" + long, endless}, "check FILE", `16 MiB`},
		{"endless card", "MX-8d.card.md", input{long, endless}, "check FILE", `1 MiB`},
		{"endless corpus.json", "corpus.json", input{`{"a":"` + long, endless}, "check FILE", `16 MiB`},
		{"endless tweet", "t.json.gz", bomb(`{"text":"`, "a"), build, `64 MiB`},
		{"endless tweet in CSV", "t.csv.gz", bomb("id,text\n1,\"", "a\n"), build, `64 MiB`},
		{"endless settings", "s.yaml", input{"listen: ", endless}, settings, `1 MiB`},

		{".vec that promises too many words", "MX-8d.vec", text("2000000000 8\na 1 2 3 4 5 6 7 8\n"), "check FILE", `2,000,000,000`},
		{".vec that promises too many dimensions", "MX-8d.vec", text("1 2000000000\na 1\n"), "check FILE", `4,?096`},
		{".bin that promises too many words", "MX-8d.bin", text(modelHead + littleEndian([3]int32{1 << 30, 1 << 30, 0}, [2]int64{1 << 40, -1})), "check FILE", `error`},
		{"safetensors that promises a long header", "MX.safetensors", input{littleEndian(uint64(endless-8)) + "{", endless}, other, `header`},

		{"deep safetensors", "MX.safetensors", text(littleEndian(uint64(5+4<<20)) + `{"a":` + strings.Repeat("[", 4<<20)), other, `error`},
		{"deep corpus.json", "corpus.json", text(`{"a":` + strings.Repeat("[", 8<<20)), "check FILE", `error`},
		{"deep tweet", "t.json", text(`{"id":1,"text":"a","a":` + strings.Repeat("[", 32<<20) + "\n"), build, `t.json`},
		{"deep archives", "t.json.gz", text(nested), build, `deep`},
		{"deep definition", "c.yaml", text("name: " + strings.Repeat("[", 1e6)), defined, `depth`},
		{"deep settings", "s.yaml", text("mirrors: " + strings.Repeat("{a: ", 2e5)), settings, `depth`},
		{"deep front matter", "MX-8d.card.md", text("---\na: " + strings.Repeat("[", 1e6) + "\n---\n"), "check FILE", `error`},
		{"deep Markdown", "MX-8d.card.md", text(strings.Repeat("> ", 5e5)), "check FILE", `error`},
		{"aliases in a definition", "c.yaml", text(aliasBomb("language")), defined, `c.yaml`},
		{"aliases in front matter", "MX-8d.card.md", text("---\n" + aliasBomb("tags") + "---\n"), "check FILE", `error`},
		{"many keys in a definition", "c.yaml", text(numbered("k%d: 1\n", 100_000)), defined, `1,000 keys`},
		{"repeated keys in a definition", "c.yaml", text("kinds:\n" + strings.Repeat("- {"+strings.Repeat("a,", 999)+"}\n", 400)), defined, `already defined`},
		{"repeated keys in front matter", "MX-8d.card.md", text("---\n" + "tags:\n" + strings.Repeat("- {"+strings.Repeat("a,", 999)+"}\n", 400) + "---\n"), "check FILE", `already defined`},
		{"too many cells", "c.yaml", text("name: c\ntitle: c\nregions:\n" + numbered("- {code: R%d, name: r}\n", 5000) +
			"kinds:\n" + numbered("- {name: k%d, format: bytes, path: 'k%[1]d-{region}'}\n", 5000)), defined, `20,?000`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			name := filepath.Join(dir, c.file)
			must(t, errors.Join(os.WriteFile(filepath.Join(dir, "formats.yaml"), []byte(formats), 0o644),
				os.WriteFile(name, []byte(c.input.head), 0o644), os.Truncate(name, max(c.input.size, int64(len(c.input.head))))))
			refuses(t, command, dir, strings.Replace(c.args, "FILE", c.file, 1), c.want)
		})
	}
}

func TestDeepHDF5(t *testing.T) {
	const name = "bilma_small_MX_epoch-1.h5"
	dir := t.TempDir()
	write := exec.Command(testbed.Tool(t, "python"), "-c", `import h5py, sys; h5py.File(sys.argv[1], "w").create_group("g/" * 500)`, filepath.Join(dir, name))
	if output, err := write.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	refuses(t, capped(t), dir, "check "+name, `64.*file/not-inspected`)
}

// A server's reply is input too.
func TestCommandsBeforeAnEndlessServer(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.WriteString(w, `["`)
		for more := bytes.Repeat([]byte("a"), 1<<20); err == nil && r.Method != http.MethodHead; {
			_, err = w.Write(more)
		}
	}))
	t.Cleanup(server.Close)
	command := capped(t)
	for _, c := range []struct{ name, args, want string }{
		{"pull", "pull v1 --to copy --from " + server.URL, `64 MiB`},
		{"import", "import " + server.URL + "/README.md --to out", `16 MiB`},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			refuses(t, command, t.TempDir(), c.args, c.want)
		})
	}
}

// refuses wants a short message that matches, from a command that ends by itself.
func refuses(t *testing.T, command, dir, args, want string) {
	cmd := exec.Command(command, strings.Fields(args)...)
	cmd.Dir, cmd.Env = dir, userEnv(t.TempDir())
	output, err := cmd.CombinedOutput()
	if !cmd.ProcessState.Exited() || crashed(string(output)) || len(output) > 8<<10 || !regexp.MustCompile(want).Match(output) {
		t.Fatalf("acervo %s: %v; want %q in a short message, got %d bytes:\n%.1000s", args, err, want, len(output), output)
	}
}
