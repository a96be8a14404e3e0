package main

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/ingeotec/acervo/configs"
	"github.com/ingeotec/acervo/internal/base/words"
	"github.com/ingeotec/acervo/internal/release/collection"
	"github.com/ingeotec/acervo/internal/testbed/demo"
)

func init() { suites["growth"] = growthSuite }

// everyday has the commands that can be repeated on a catalog, and the routes and
// pages that need no token. The other routes are reached through their commands.
// Comparisons come before their routes, so that those find them computed.
var everyday = []string{
	"version", "releases", "ls v2", "diff v1 v2", "cite v2", "table resources v2", "table corpus v2", "table metrics v2", "table verdicts v2",
	"compare lexical v2", "compare semantic v2 --dim 8", "compare words v2 --region MX", "compare cloud v2 --region MX --dim 8",
	"word amigo v2 --dim 8", "locate chido v2", "check FILES/voc/MX.tsv.gz --against v2", "pull v2 --region MX --dim 8 --to SCRATCH",
	"status", "sync --wait", "scrub", "gc", "audit --limit 2", "collection list", "key list", "token list",

	"/healthz", "/readyz", "/metrics", "/openapi.yaml", "/files/COLLECTION/v2/PATH", "/files/COLLECTION/latest/PATH", "/files/COLLECTION/index.json",
	"HUB", "HUB/revision/v2", "HUB/tree/v2/voc", "HUB/refs", "/acervo/COLLECTION/resolve/v2/PATH",
	"/api/v1/collections", "API", "API/releases", "API/releases/v2", "API/releases/v2/inspections/PATH", "API/releases/v2/cards/PATH",
	"API/releases/v2/verdicts", "API/releases/v2/page", "API/releases/v2/mirrors", "API/releases/v2/compare/lexical",
	"API/releases/v2/compare/semantic?dim=8", "API/releases/v2/compare/words?region=MX", "API/releases/v2/compare/word?q=amigo&dim=8",
	"API/releases/v2/compare/cloud?region=MX&dim=8", "/api/v1/keys",
	"/", "/keys", "/releases/COLLECTION", "/diff/COLLECTION", "/feed/COLLECTION", "PAGE", "PAGE/files/PATH", "PAGE/about/citation.bib", "PAGE/about/CITATION.cff",
	"PAGE/about/croissant.json", "PAGE/about/schema.json", "PAGE/about/registry.txt", "PAGE/compare?dim=8", "PAGE/compare/words?region=MX",
	"PAGE/compare/word?q=amigo&dim=8", "PAGE/compare/cloud?region=MX&dim=8", "PAGE/compare/locate?q=chido",

	"token create tSERIAL", "alias paper v1", "yank v1", "publish FILES/voc/MX.tsv.gz --from v2 --release nSERIAL --no-latest",
}

var spelledOut = strings.NewReplacer(
	"API", "/api/v1/collections/"+collection.Default, "HUB", "/api/models/acervo/"+collection.Default,
	"PAGE", "/releases/"+collection.Default+"/v2", "COLLECTION", collection.Default, "PATH", "fasttext/MX-32d.vec")

// growthSuite times each of those on three daemons, each with the made-up release
// twice on three folder mirrors. The second has 998 more releases between those
// two, and the third ten times the regions. No page comes from the cache of
// rendered pages. The rows are sorted by how much more the time grew than the output.
func growthSuite(b *bench) {
	small, long, wide := b.site(0, 0), b.site(998, 0), b.site(0, 234)
	b.row("first `publish` of the made-up release", "ten times as wide: "+wide.first.String(), small.first.String(),
		fmt.Sprintf("%.1f times as long", wide.first.wall.Seconds()/small.first.wall.Seconds()), "10 times")

	b.rounds *= 3 // these take milliseconds, and so vary more
	var rows []growth
	for _, work := range everyday {
		sides := []func() timing{small.side(work), long.side(work), wide.side(work)}
		for _, side := range sides {
			side()
		}
		m := b.medians(sides...)
		base := reading{m[0].wall, small.printed}
		rows = append(rows, growth{work, base, reading{m[1].wall, long.printed}, reading{m[2].wall, wide.printed}})
	}
	slices.SortStableFunc(rows, func(x, y growth) int { return cmp.Compare(y.gap(), x.gap()) })
	for _, g := range rows {
		b.row("`"+g.work+"`", fmt.Sprintf("1,000 releases: %s; wide: %s", g.long, g.wide), g.small.String(), fmt.Sprintf("%.1f times as long", g.gap()), "2")
	}
}

type reading struct {
	wall    time.Duration
	printed int
}

func (s reading) String() string {
	return fmt.Sprintf("%.1f ms for %s", s.wall.Seconds()*1e3, words.Bytes(int64(s.printed)))
}

type growth struct {
	work              string
	small, long, wide reading
}

// gap is the worse of the two growths in time, over the growth in output.
func (g growth) gap() float64 {
	of := func(large reading) float64 {
		return large.wall.Seconds() / g.small.wall.Seconds() / max(1, float64(large.printed+1)/float64(g.small.printed+1))
	}
	return max(of(g.long), of(g.wide))
}

// A site is a daemon with releases and mirrors.
type site struct {
	daemon
	files   string
	first   timing // of its first publish
	serial  int    // gives each publish a new name, and each page a new address
	printed int    // by the last piece of work
}

func (b *bench) site(moreReleases, moreRegions int) *site {
	text, err := configs.Collections.ReadFile(collection.Default + ".yaml")
	b.check(err)
	for i := range moreRegions {
		text = bytes.Replace(text, []byte("  - {code: ALL"), fmt.Appendf(nil, "  - {code: R%c%c}\n  - {code: ALL", 'A'+i/26, 'A'+i%26), 1)
	}
	definition := filepath.Join(b.scratch(), "grid.yaml")
	b.check(os.WriteFile(definition, text, 0o644))
	grid, err := collection.Read(definition)
	b.check(err)

	mirrors := []any{b.scratch(), b.scratch(), b.scratch()}
	s := &site{files: b.scratch(), daemon: b.daemon()}
	b.check(demo.WriteGrid(s.files, grid, 1))
	if moreRegions > 0 {
		b.time(s.acervo("collection", "add", definition))
	}
	s.first = b.time(s.acervo("publish", s.files, "--release", "v1"))
	s.restart(fmt.Sprintf("mirrors: [{name: a, type: folder, path: %q}, {name: b, type: folder, path: %q}, {name: c, type: folder, path: %q}]", mirrors...))
	b.time(s.acervo("sync", "--wait"))
	for _, name := range s.copyFirstRelease(moreReleases) {
		for _, mirror := range mirrors {
			b.check(os.Symlink("v1", filepath.Join(mirror.(string), collection.Default, name)))
		}
	}
	b.time(s.acervo("publish", s.files, "--release", "v2", "--wait"))
	return s
}

// copyFirstRelease copies a release's rows, replicas included, and returns the copies' names.
func (s *site) copyFirstRelease(copies int) (names []string) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, "postgres:///postgres?user=acervo&host="+url.QueryEscape(filepath.Join(s.Data, "postgres")))
	s.bench.check(err)
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, fmt.Sprintf(`
		SET session_replication_role = replica; -- skips the checks of foreign keys
		CREATE TEMP TABLE copies AS SELECT nextval('releases_id_seq') AS copy FROM generate_series(1, %d);
		INSERT INTO files SELECT copy, path, digest, region, kind, variant FROM copies, files;
		INSERT INTO releases SELECT copy, collection, 'r' || copy, published_at, artifacts, size, sums, manifest, notes FROM copies, releases;
		INSERT INTO replicas SELECT mirror_id, copy, path, digest, state, version, has_crc, verified_at, read_at, remains FROM copies, replicas;
		INSERT INTO tallies SELECT mirror_id, copy, pending, stored, verified, damaged, bytes_left, first_verified, last_verified FROM copies, tallies`, copies))
	s.bench.check(err)
	_, err = conn.Exec(ctx, `VACUUM ANALYZE`) // as Postgres would by itself, in the middle of the timings
	s.bench.check(err)
	s.bench.check(conn.QueryRow(ctx, `SELECT array_agg('r' || copy) FROM copies`).Scan(&names))
	return names
}

func (s *site) side(work string) func() timing {
	b := s.bench
	return func() timing {
		s.serial++
		line := strings.NewReplacer("SERIAL", fmt.Sprint(s.serial), "SCRATCH", b.scratch(), "FILES", s.files).Replace(spelledOut.Replace(work))
		if path, query, _ := strings.Cut(line, "?"); path[0] == '/' {
			return b.timeCall(func() error {
				s.printed = len(b.get(fmt.Sprint(s.URL, path, "?", query, "&", s.serial)))
				return nil
			})
		}
		var output bytes.Buffer
		cmd := s.acervo(strings.Fields(line)...)
		cmd.Stdout = &output
		defer func() { s.printed = output.Len() }()
		return b.time(cmd)
	}
}
