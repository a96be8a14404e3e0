package draft

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/ingeotec/acervo/internal/base/digest"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/check"
	"github.com/ingeotec/acervo/internal/release"
	"github.com/ingeotec/acervo/internal/release/collection"
)

// files declares files such as "GT", or "GT=2" for other bytes in the same cell.
func files(list string) (declared []File) {
	for file := range strings.FieldsSeq(list) {
		region, _, _ := strings.Cut(file, "=")
		declared = append(declared, File{Path: "text/" + region + ".txt", Ref: digest.Ref{Size: int64(len(file)), Digest: digest.Of([]byte(file))}})
	}
	return declared
}

// releases holds manifests by name or alias.
type releases map[string]*release.Manifest

func (rs releases) draft(t *testing.T, r Request) (*Draft, error) {
	t.Helper()
	c, err := collection.Parse("small", []byte(`{name: small, regions: [GT, HN, SV], kinds: [{name: text, format: bytes, path: "text/{region}.txt"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	return New(c, r, func(name string) (*release.Manifest, error) {
		if rs[name] == nil {
			return nil, fault.NotFound.Errorf("no %s", name)
		}
		return rs[name], nil
	})
}

// afterV1 has one release, which is latest and lacks SV.
func afterV1(t *testing.T, waivers ...release.Waiver) releases {
	t.Helper()
	d, err := releases{}.draft(t, Request{Release: "v1", Files: files("GT HN")})
	if err != nil {
		t.Fatal(err)
	}
	v1 := &release.Manifest{Release: "v1", Artifacts: d.Artifacts, Waivers: waivers, Definition: d.Collection}
	return releases{"v1": v1, release.Latest: v1}
}

func TestWhatADraftHolds(t *testing.T) {
	v1, gt := afterV1(t), files("GT=2")
	for _, test := range []struct {
		before  releases
		request Request
		want    string // the files, or part of the error
	}{
		{nil, Request{Files: files("SV GT HN")}, "[GT.txt HN.txt SV.txt]"},
		{nil, Request{Files: gt}, "2 of the collection's 3 cells are missing"},
		{nil, Request{Files: gt, AllowMissing: true}, "[GT.txt]"},
		{nil, Request{AllowMissing: true}, "would hold no file"},
		{nil, Request{Files: files("GT GT=2")}, "another file fills the cell"},
		{nil, Request{Files: gt, From: "v1"}, "--from: no v1"},
		{v1, Request{Files: files("GT=2 HN")}, "[GT.txt HN.txt]"},
		{v1, Request{Files: gt, From: release.Latest}, "[GT.txt HN.txt]"},
		{v1, Request{Files: gt, AllowMissing: true}, "would become latest without 1 of the files that v1 has (text/HN.txt)"},
		{v1, Request{Files: gt, NoLatest: true}, "v2 lacks 1 of the files that v1 has (text/HN.txt)"},
		{v1, Request{Files: gt, NoLatest: true, AllowMissing: true}, "[GT.txt]"},
		{v1, Request{Files: gt, Drop: []string{"HN.txt"}}, "[GT.txt]"},
		{v1, Request{Files: gt, From: "v1", Drop: []string{"text/"}}, "[GT.txt]"},
		{v1, Request{From: "v1", Drop: []string{"text/G*"}}, "[HN.txt]"},
		{v1, Request{Files: gt, From: "v1", Drop: []string{"GT.txt"}}, "leaves nothing out"},
		{v1, Request{Files: gt, Drop: []string{"["}}, "not a valid pattern"},
	} {
		test.request.Release = "v2"
		d, err := test.before.draft(t, test.request)
		if err == nil {
			err = d.Coverage()
		}
		got := fmt.Sprint(err)
		if err == nil {
			var names []string
			for _, a := range d.Artifacts {
				names = append(names, path.Base(a.Path))
			}
			got = fmt.Sprint(names)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%+v: got %s, want %s", test.request, got, test.want)
		}
	}
}

func TestANameIsRepeatedOnlyWithItsOwnFiles(t *testing.T) {
	before := afterV1(t)
	before["stable"] = before["v1"]
	for _, test := range []struct {
		name, files string
		want        error
	}{{"v1", "HN GT", nil}, {"v1", "GT HN=2", fault.Conflict}, {"v1", "GT", fault.Conflict}, {"stable", "GT HN", fault.Conflict}} {
		d, err := before.draft(t, Request{Release: test.name, Files: files(test.files)})
		if err == nil {
			err = d.Repeats()
		}
		if !errors.Is(err, test.want) {
			t.Errorf("%v: got %v", test, err)
		}
	}
}

// brokenGT is an Inspector that finds one error, of its own rule, in GT's file.
type brokenGT string

func (brokenGT) Formats() check.Formats { return nil }

func (brokenGT) Open(context.Context, release.Artifact) (release.File, error) {
	return nil, errors.ErrUnsupported
}

func (rule brokenGT) Inspection(_ context.Context, a release.Artifact) (check.Inspection, error) {
	inspection := check.Inspection{Ref: a.Ref}
	if a.Region == "GT" {
		inspection.Findings = []release.Finding{{Rule: string(rule), Severity: release.Error, Path: a.Path, Absolute: rule == "table/tweet-text"}}
	}
	return inspection, nil
}

// published is a release whose files are never read.
type published struct {
	check.Source
	manifest *release.Manifest
}

func (p published) Artifacts() []release.Artifact      { return p.manifest.Artifacts }
func (p published) Recorded() *release.Manifest        { return p.manifest }
func (p published) Collection() *collection.Collection { return p.manifest.Definition }
func (p published) Formats() check.Formats             { return nil }

func TestWaivers(t *testing.T) {
	waive := func(rule string) []release.Waiver {
		return []release.Waiver{{Rule: rule, Path: "text/GT.txt", Reason: "known"}}
	}
	const mild, absolute = "file/empty", "table/tweet-text"
	for name, test := range map[string]struct {
		broken, files string
		waivers       []release.Waiver
		refused       bool
	}{
		"inherited with the bytes":  {mild, "HN=2", nil, false},
		"not inherited by new ones": {mild, "GT=2", nil, true},
		"given again":               {mild, "GT=2", waive(mild), false},
		"given as a pattern":        {mild, "GT=2", []release.Waiver{{Rule: mild, Path: "text/*", Reason: "known"}}, false},
		"for another rule":          {mild, "GT=2", waive("file/pickle"), true},
		"for tweet text":            {absolute, "GT=2", waive(absolute), true},
	} {
		d, err := afterV1(t, waive(mild)...).draft(t, Request{Release: "v2", From: "v1", Files: files(test.files), Waivers: test.waivers})
		if err != nil {
			t.Fatal(err)
		}
		v, err := d.Judge(t.Context(), brokenGT(test.broken), published{manifest: d.Parent()})
		if err != nil || errors.Is(Refuse(v.Findings), fault.Rejected) != test.refused || !test.refused && !slices.Equal(v.Waivers, waive(mild)) {
			t.Errorf("%s: got %+v, %v", name, v, err)
		}
	}
}
