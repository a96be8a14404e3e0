package web

import "testing"

func TestPageOf(t *testing.T) {
	for _, test := range []struct {
		list   string
		number int
		page   string
		paging Paging
	}{
		{"", 1, "", Paging{}},
		{"ab", 1, "ab", Paging{}},
		{"abcde", -1, "ab", Paging{Next: 2}},
		{"abcde", 2, "cd", Paging{Previous: 1, Next: 3}},
		{"abcde", 3, "e", Paging{Previous: 2}},
		{"abcd", 99, "cd", Paging{Previous: 1}},
	} {
		page, paging := PageOf([]byte(test.list), test.number, 2)
		if string(page) != test.page || paging != test.paging {
			t.Errorf("page %d of %q is %q, %+v; want %q, %+v", test.number, test.list, page, paging, test.page, test.paging)
		}
	}
}
