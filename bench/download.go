package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func init() {
	suites["pull"] = pullSuite
	suites["serve"] = serveSuite
}

const v1Files = "/files/regional-spanish/v1/"

// pullSuite fetches a region's models from one daemon. The peers verify no
// checksum, and are followed by `sync`, since pull ends with its files on disk.
// The limited server is a proxy that gives each connection 25 MB a second.
func pullSuite(b *bench) {
	d, to := b.daemon(), filepath.Join(b.scratch(), "copy")
	b.time(d.acervo("publish", b.models(), "--release", "v1", "--allow-missing"))
	_, list := b.releasePaths(d)
	side := func(command func() *exec.Cmd) func() timing {
		return func() timing {
			b.check(os.RemoveAll(to))
			b.warm(d.blobs())
			syscall.Sync()
			cmd := command()
			cmd.Env = append(cmd.Env, "HF_ENDPOINT="+d.URL, "HF_HOME="+b.scratch())
			return b.time(cmd, b.command("sync"))
		}
	}
	pull := side(func() *exec.Cmd { return d.acervo("pull", "v1", "--to", to) })
	m := b.medians(pull,
		side(func() *exec.Cmd { return b.hfDownload(to) }),
		side(func() *exec.Cmd { return b.rcloneDownload(d.URL, list, to) }),
		b.bareWrite(b.models()))
	b.ratio("`pull` of a region's models, verified and on disk", "`hf download`", "2x", m[0], m[1])
	b.ratio("", "rclone", "1.5x", m[0], m[2])
	b.ratio("", "a bare durable copy", "", m[0], m[3])

	limited := b.limitedProxy(d.URL, 25e6)
	b.compare("`pull` of one .vec from a server that limits each connection", "curl", "4x",
		side(func() *exec.Cmd {
			return b.acervo("pull", "v1", "--to", to, "--from", limited, "--kind", "fasttext-vec", "--dim", "300")
		}),
		side(func() *exec.Cmd { return b.command("curl", "-fsS", "-o", to, limited+v1Files+"fasttext/CR.vec") }))
}

// releasePaths returns the paths of v1's files, and a file that lists them.
func (b *bench) releasePaths(d daemon) (paths []string, list string) {
	for line := range strings.Lines(string(b.get(d.URL + v1Files + "SHA256SUMS"))) {
		paths = append(paths, strings.Fields(line)[1])
	}
	list = filepath.Join(b.scratch(), "paths")
	b.check(os.WriteFile(list, []byte(strings.Join(paths, "\n")), 0o644))
	return paths, list
}

func (b *bench) hfDownload(to string) *exec.Cmd {
	return b.command(b.tool("hf"), "download", "acervo/regional-spanish", "--revision", "v1", "--local-dir", to)
}

func (b *bench) rcloneDownload(daemonURL, list, to string) *exec.Cmd {
	return b.command(b.tool("rclone"), "copy", "--config", os.DevNull, "--http-url", daemonURL+v1Files, "--files-from", list, "--no-traverse", ":http:", to)
}

func (b *bench) limitedProxy(target string, bytesPerSecond float64) string {
	u, err := url.Parse(target)
	b.check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	server := &http.Server{Handler: httputil.NewSingleHostReverseProxy(u)}
	go func() { _ = server.Serve(limitedListener{listener, bytesPerSecond}) }()
	b.cleanup(func() { _ = server.Close() })
	return "http://" + listener.Addr().String()
}

type limitedListener struct {
	net.Listener
	rate float64
}

func (l limitedListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return &limitedConn{Conn: conn, pacer: pacer{rate: l.rate}}, err
}

type limitedConn struct {
	net.Conn
	pacer
}

func (c *limitedConn) Write(p []byte) (int, error) {
	c.wait(len(p))
	return c.Conn.Write(p)
}

// serveSuite has the daemon and nginx (sendfile, a worker a core, no access
// log) send the same bytes from the page cache: a large file to curl, and small
// ones to wrk, which keeps 32 connections busy for 3 seconds.
func serveSuite(b *bench) {
	d, root, grid := b.daemon(), b.scratch(), b.scratch()
	b.check(demo.Write(grid, 1))
	// With no latest, the gate does not compare the made-up models with the real ones.
	b.time(d.acervo("publish", b.models(), "--release", "v1", "--allow-missing", "--no-latest"))
	b.time(d.acervo("publish", grid, "--release", "whole"))
	nginx := b.nginx(root)

	large := v1Files + "fasttext/CR.bin"
	b.check(os.Link(filepath.Join(b.models(), "CR.bin"), filepath.Join(root, "large")))
	curl := func(url string) func() timing {
		side := func() timing { return timing{wall: b.time(b.command("curl", "-fsS", "-o", os.DevNull, url)).wall} }
		side()
		return side
	}
	b.compare("download of a 2.6 GB file", "nginx", "0.9x", curl(d.URL+large), curl(nginx+"/large"))

	for _, small := range []struct{ what, path string }{
		{"a small file", "/files/regional-spanish/whole/voc/MX.tsv.gz"},
		{"a manifest of 279 cells", "/files/regional-spanish/whole/manifest.json"},
		{"the release page", "/releases/regional-spanish/whole"},
	} {
		b.check(os.WriteFile(filepath.Join(root, "small"), b.get(d.URL+small.path), 0o644))
		m := b.medians(b.wrk(d.URL+small.path), b.wrk(nginx+"/small"))
		ours, theirs := 1e6/m[0].wall.Seconds(), 1e6/m[1].wall.Seconds()
		b.row("requests for "+small.what, fmt.Sprintf("%.0f a second", ours), fmt.Sprintf("nginx: %.0f a second", theirs), fmt.Sprintf("%.2fx", ours/theirs), "0.33x")
	}

	d.peak()
	b.slowDownloads(d.URL+large, 500)
	time.Sleep(3 * time.Second)
	list := b.medians(func() timing {
		return b.timeCall(func() error { b.get(d.URL + "/api/v1/collections/regional-spanish/releases"); return nil })
	})
	b.row("the daemon with 500 slow downloads", fmt.Sprintf("%s; the API answers in %.1f ms", words.Bytes(d.peak()), list[0].wall.Seconds()*1e3), "", "", "under 300 MB")
}

func (b *bench) get(url string) []byte {
	response, err := http.Get(url)
	b.check(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	b.check(err)
	if response.StatusCode != http.StatusOK {
		b.check(fmt.Errorf("%s: %s: %.200s", url, response.Status, body))
	}
	return body
}

// wrk gives the time that a million requests would take.
func (b *bench) wrk(url string) func() timing {
	return func() timing {
		output, err := b.command("wrk", "-t1", "-c32", "-d3s", url).Output()
		b.check(err)
		match := regexp.MustCompile(`Requests/sec: +([\d.]+)`).FindSubmatch(output)
		if match == nil || bytes.Contains(output, []byte("Non-2xx")) {
			b.check(fmt.Errorf("wrk %s:\n%s", url, output))
		}
		rate, _ := strconv.ParseFloat(string(match[1]), 64)
		return inSeconds(1e6 / rate)
	}
}

// slowDownloads reads a URL at 100 kB a second on each of n connections, until the suite ends.
func (b *bench) slowDownloads(url string, n int) {
	for range n {
		response, err := http.Get(url)
		b.check(err)
		b.cleanup(func() { _ = response.Body.Close() })
		go func() {
			for err := error(nil); err == nil; time.Sleep(100 * time.Millisecond) {
				_, err = io.CopyN(io.Discard, response.Body, 10_000)
			}
		}()
	}
}

func (b *bench) nginx(root string) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	b.check(err)
	b.check(listener.Close())
	address, dir := listener.Addr().String(), b.scratch()
	config := fmt.Sprintf(`daemon off; worker_processes auto; pid %[1]s/pid; events {}
		http { access_log off; sendfile on; tcp_nopush on; keepalive_requests 1000000; client_body_temp_path %[1]s;
		proxy_temp_path %[1]s; fastcgi_temp_path %[1]s; uwsgi_temp_path %[1]s; scgi_temp_path %[1]s;
		server { listen %s; root %s; } }`, dir, address, root)
	if os.Geteuid() == 0 {
		config = "user root; " + config // not every system has the group that it would choose
	}
	b.check(os.WriteFile(filepath.Join(dir, "nginx.conf"), []byte(config), 0o644))
	cmd := b.command(b.tool("nginx"), "-p", dir, "-e", "stderr", "-c", filepath.Join(dir, "nginx.conf"))
	cmd.Stderr = os.Stderr
	b.check(cmd.Start())
	b.cleanup(func() { _ = cmd.Process.Signal(syscall.SIGTERM); _ = cmd.Wait() })
	conn, err := backoff.Retry(context.Background(), func() (net.Conn, error) { return net.Dial("tcp", address) }, backoff.WithMaxElapsedTime(10*time.Second))
	b.check(err)
	b.check(conn.Close())
	return "http://" + address
}
