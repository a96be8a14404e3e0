package web

// A Paging holds the numbers of the pages beside one, or 0 where there is none.
type Paging struct{ Previous, Next int }

// PageOf returns one page of a list. It counts pages from 1, and takes a number out of range for the nearest one.
func PageOf[T any](list []T, number, size int) ([]T, Paging) {
	last := (len(list) + size - 1) / size
	number = max(min(number, last), 1)
	paging := Paging{Previous: number - 1}
	if number < last {
		paging.Next = number + 1
	}
	return list[(number-1)*size : min(number*size, len(list))], paging
}
