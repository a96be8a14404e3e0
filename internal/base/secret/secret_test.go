package secret

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// random makes the secrets up, so that no scanner finds one in this file.
func random(alphabet string, n int) string {
	r := rand.New(rand.NewPCG(uint64(n), 1))
	text := make([]byte, n)
	for i := range text {
		text[i] = alphabet[r.IntN(len(alphabet))]
	}
	return string(text)
}

const (
	upper   = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	letters = upper + "abcdefghijklmnopqrstuvwxyz"
	base62  = letters + "0123456789"
	base64  = base62 + "+/"
)

func find(text string, piece int) []Find {
	var f Finder
	for part := range slices.Chunk([]byte(text), piece) {
		_, _ = f.Write(part)
	}
	return f.Finish()
}

func TestASecretIsFoundOnceWhereverTheStreamIsCut(t *testing.T) {
	for _, c := range []struct{ kind, before, value, after string }{
		{"Hugging Face", "hf_", random(letters, 34), ""},
		{"Hugging Face", `"log in\nhf_`, random(letters, 34), `"`},
		{"Hugging Face", "https://ana:hf_", random(letters, 34), "@huggingface.co"},
		{"GitHub", "ghp_", random(base62, 36), "\r\n"},
		{"GitHub", "github_pat_", random(base62, 22) + "_" + random(base62, 59), ""},
		{"acervo", "ACERVO_TOKEN=acv_", random(upper+"234567", 26), ""},
		{"OpenAI", "sk-", random(base62, 20) + "T3BlbkFJ" + random(base62, 20), ""},
		{"Anthropic", "sk-", "ant-api03-" + random(base62+"-_", 95), ""},
		{"Slack", "xoxb-1234567890-1234567890123-", random(base62, 24), ""},
		{"Biases", "export WANDB_API_KEY='", random("0123456789abcdef", 40), "'"},
		{"AWS", "aws_secret_access_key = ", random(base64, 40), "\n"},
		{"AWS", `"SecretAccessKey": "`, random(base64, 40), `"`},
		{"private key", "-----BEGIN OPENSSH PRIVATE KEY-----\r\n", random(base64, 70), "\r\n" + random(base64, 70)},
		{"private key", `"-----BEGIN PRIVATE KEY-----\n`, random(base64, 64), `\n`},
		{"private key", "untrusted comment: minisign encrypted secret key\n", "RW" + random(base64, 210), "\n"},
	} {
		for _, lines := range []int{0, 1, 140, 145, 146, 147, 700} {
			for _, piece := range []int{1, 61, 1025, 1 << 20} {
				text := strings.Repeat("a line\n", lines) + c.before + c.value + c.after
				finds := find(text, piece)
				if len(finds) != 1 || !strings.Contains(finds[0].Kind, c.kind) || finds[0].Line != int64(lines+1) {
					t.Fatalf("%q after %d lines, in pieces of %d: got %v", c.before, lines, piece, finds)
				}
				if hidden := finds[0].Hide(c.before + c.value[:20] + " and so on"); hidden != c.before+"… and so on" {
					t.Fatalf("hidden, it is %q", hidden)
				}
			}
		}
	}
}

func TestWhatOnlyLooksLikeASecretIsNotFound(t *testing.T) {
	for _, text := range []string{
		"hf_" + strings.Repeat("x", 34),
		"hf_" + strings.ToLower(random(letters, 34)),
		"hf_" + random(letters, 60),
		"pdfhf_" + random(letters, 34),
		"hf_hub_download_with_a_very_long_name_of_a_function",
		"AWS_SECRET_ACCESS_KEY=" + random(base64, 30) + "EXAMPLEKEY",
		"-----BEGIN RSA PRIVATE KEY-----\n...\n-----END RSA PRIVATE KEY-----",
		"-----BEGIN PUBLIC KEY-----\n" + random(base64, 64),
		`{"hf_": 1, "ghp_": 2, "PRIVATE KEY": 3, "` + strings.Repeat("-", 64) + `": 4}`,
		random(base62+"-_", 4<<20),
	} {
		if finds := find(text, 64<<10); finds != nil {
			t.Errorf("%.60q: got %v", text, finds)
		}
	}
}

func FuzzFinder(f *testing.F) {
	token := " hf_" + random(letters, 34) + " "
	f.Add([]byte("\xff\xfe text"), uint16(7))
	f.Add([]byte("ghp_"+random(base62, 36)), uint16(2000))
	f.Fuzz(func(t *testing.T, around []byte, piece uint16) {
		finds := find(string(around)+token+string(around), int(piece)+1)
		planted := func(find Find) bool { return find.Offset == int64(len(around)+1) }
		if !slices.ContainsFunc(finds, planted) && len(finds) < maxFinds {
			t.Fatalf("got %v", finds)
		}
	})
}

func BenchmarkFinder(b *testing.B) {
	var vectors, rows bytes.Buffer
	weights := make([]byte, 64<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(weights)
	for i := range 10_000 {
		fmt.Fprintf(&vectors, "%.5f ", rand.NormFloat64())
		fmt.Fprintf(&rows, `{"id": "%064x", "text": "%s"}`+"\n", i, random(letters+"         ", 200+i%50))
	}
	for name, text := range map[string][]byte{"weights": weights, "vectors": vectors.Bytes(), "rows with hashes": rows.Bytes()} {
		b.Run(name, func(b *testing.B) {
			var f Finder
			b.SetBytes(64 << 10)
			for b.Loop() {
				_, _ = f.Write(text[:64<<10])
			}
		})
	}
}
