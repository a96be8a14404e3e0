//go:build linux

package soak

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/testbed"
)

// kill -9 leaves the page cache as it was, so only the system calls show what a power cut would lose.
func TestBlobsAreFlushedBeforeTheReply(t *testing.T) {
	binary, err := testbed.Binary()
	must(t, err)
	for _, problem := range unflushed(t, binary) {
		t.Error(problem)
	}
}

func TestTraceSeesAMissingFlush(t *testing.T) {
	onlyInLongRuns(t)
	for _, flush := range []string{"f.file.Sync()", "SyncDir(dir)", "SyncDir(parent)"} {
		t.Run(flush, func(t *testing.T) {
			problems := unflushed(t, buildBroken(t, "internal/base/durable/durable.go", flush, "error(nil)"))
			if len(problems) == 0 {
				t.Fatal("the trace passed")
			}
			t.Log("seen: ", problems[0])
		})
	}
}

// unflushed traces a daemon through some publishes, each of one file so that every reply concerns it.
func unflushed(t *testing.T, binary string) []string {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	trace := filepath.Join(dir, "trace")
	d := &testbed.Daemon{Data: dir + "/data", Env: []string{"ACERVO_DATABASE_URL=" + testbed.Database(t)}, Binary: script(t,
		fmt.Sprintf(`exec '%s' -D -f -z -y -qq -o '%s' -e trace=write,pwrite64,fsync,mkdirat,/^rename '%s' "$@"`, testbed.Tool(t, "strace"), trace, binary))}
	must(t, d.Start())
	defer d.Stop()
	must(t, os.WriteFile(dir+"/soak.yaml", []byte(definition), 0o644))
	for i, size := range []int{1, 100 << 10, 30<<20 + 1} { // the last bypasses the page cache, and may be flushed on the way
		must(t, errors.Join(os.MkdirAll(dir+"/out", 0o755), os.WriteFile(dir+"/out/A.dat", newContent(rand.New(rand.NewPCG(*seed, 0)), size).data, 0o644)))
		publish := exec.Command(binary, "publish", dir+"/out", "--release", fmt.Sprint("r", i), "--collection", dir+"/soak.yaml", "--allow-missing")
		publish.Env = append(userEnv(dir), d.ClientEnv()...)
		if output, err := publish.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	d.Stop()
	calls, err := os.ReadFile(trace)
	must(t, err)
	problems, acknowledged := replay(string(calls), d.Data+"/blobs")
	if held := len(filesUnder(d.Data + "/blobs/sha256")); held != 3*(1+len(ownFiles)) || acknowledged != held {
		t.Fatalf("the store holds %d blobs, and the trace shows %d put in place before a reply", held, acknowledged)
	}
	return problems
}

var (
	onFile  = regexp.MustCompile(`^\d+ +(write|pwrite64|fsync)\(\d+<([^>]+)>`)
	mkdir   = regexp.MustCompile(`^\d+ +mkdirat\([^"]*"([^"]+)"`)
	rename  = regexp.MustCompile(`^\d+ +rename\w*\([^"]*"([^"]+)"[^"]*"([^"]+)"`)
	success = regexp.MustCompile(`^\d+ +write\(\d+<[^"]*"HTTP/1.1 2`)
)

// replay follows which of the store's files and folders have changes that are only in memory.
func replay(trace, store string) (problems []string, acknowledged int) {
	dirty, placed := map[string]bool{}, 0
	for line := range strings.Lines(trace) {
		if success.MatchString(line) {
			for _, name := range sortedKeys(dirty) {
				problems = append(problems, name+" was not flushed before a reply")
			}
			clear(dirty)
			acknowledged = placed
		} else if m := onFile.FindStringSubmatch(line); m != nil && m[1] == "fsync" {
			delete(dirty, m[2])
		} else if m != nil && strings.HasPrefix(m[2], store) {
			dirty[m[2]] = true
		} else if m := mkdir.FindStringSubmatch(line); m != nil && strings.HasPrefix(m[1], store) {
			dirty[filepath.Dir(m[1])] = true
		} else if m := rename.FindStringSubmatch(line); m != nil && strings.HasPrefix(m[2], store) {
			if dirty[m[1]] {
				problems = append(problems, m[2]+" got its name before it was flushed")
			}
			dirty[filepath.Dir(m[2])] = true
			if strings.HasPrefix(m[2], store+"/sha256/") { // and not one of the store's notes
				placed++
			}
		}
	}
	return problems, acknowledged
}

// script returns a program that runs a line of the shell.
func script(t *testing.T, line string) string {
	name := filepath.Join(t.TempDir(), "acervo")
	must(t, os.WriteFile(name, []byte("#!/bin/sh\n"+line+"\n"), 0o755))
	return name
}
