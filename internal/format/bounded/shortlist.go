package bounded

import "slices"

// A Shortlist keeps, of a long stream of values, the Size that Compare puts first.
type Shortlist[T any] struct {
	Size    int
	Compare func(a, b T) int

	kept    []T
	trimmed bool // if so, no value after kept[Size-1] can be among the first
}

// Admits spares the caller from making a value that Add would drop.
func (s *Shortlist[T]) Admits(value T) bool {
	return !s.trimmed || s.Compare(value, s.kept[s.Size-1]) < 0
}

// Add takes the next value.
func (s *Shortlist[T]) Add(value T) {
	s.kept = append(s.kept, value)
	if len(s.kept) == 2*s.Size {
		s.kept = s.List()
		s.trimmed = true
	}
}

// List returns the first values, in order.
func (s *Shortlist[T]) List() []T {
	slices.SortFunc(s.kept, s.Compare)
	return s.kept[:min(s.Size, len(s.kept))]
}
