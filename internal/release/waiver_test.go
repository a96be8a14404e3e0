package release

import "testing"

func TestWaiverPatterns(t *testing.T) {
	for _, test := range []struct {
		flag, path string
		want       bool
	}{
		{"r:fasttext/*.vec=why", "fasttext/MX-8d.vec", true},
		{"r: *.vec = a=b: why", "fasttext/MX-8d.vec", true},
		{"r:fasttext/=why", "fasttext/MX-8d.vec", true},
		{"r:copy [1].vec=why", "copy [1].vec", true},
		{`r:year\=2019/a.csv=why`, "year=2019/a.csv", true},
		{"r:fasttext/*.vec=why", "fasttext/MX-8d.bin", false},
		{"r:=why", "fasttext/MX-8d.vec", false},
		{"other:*=why", "fasttext/MX-8d.vec", false},
	} {
		w, err := ParseWaiver(test.flag)
		if got := w.Matches(Finding{Rule: "r", Path: test.path}); err != nil || got != test.want {
			t.Errorf("%s for %s: got %t, %v", test.flag, test.path, got, err)
		}
	}
}

func FuzzParseWaiver(f *testing.F) {
	f.Add(`vec/output-matrix:a\=b/{x,[y}*.vec=as first published`, "a=b/x.vec")
	f.Fuzz(func(t *testing.T, flag, path string) {
		w, err := ParseWaiver(flag)
		if err != nil {
			return
		}
		w.Matches(Finding{Rule: w.Rule, Path: path})
		if w.Reason == "" || !w.Matches(Finding{Rule: w.Rule, Path: w.Path}) {
			t.Errorf("%q gave %+v", flag, w)
		}
	})
}
