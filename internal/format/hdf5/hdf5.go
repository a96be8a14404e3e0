// Package hdf5 reads the part of HDF5 that h5py writes by default: a version 0
// superblock, version 1 object headers, groups as B-trees of symbols, string
// attributes and contiguous datasets.
//
// It tells three things apart. What it reads is sound or corrupt; any other
// layout is neither, and is listed as unread. It follows no link out of the
// file, and holds every address and length to the file's size before it
// allocates. These layouts have no checksums, so damage that leaves a tensor's
// values finite goes unseen.
package hdf5

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/ingeotec/acervo/internal/format/tensor"
)

// ErrTruncated marks a file that is shorter than its superblock says.
var ErrTruncated = errors.New("the file is cut short")

// A File is the tree of an HDF5 file.
type File struct {
	Root     *Object
	Datasets []*Dataset // each once
	Excess   int64      // bytes after the end that the superblock gives

	Unread    []string // each a path and what there is outside the subset
	External  []string // paths that lead to other files
	SoftLinks []string // paths, which are not followed
}

// An Object is a group or a dataset.
type Object struct {
	// Attributes holds strings and lists of them. Others have no strings.
	Attributes map[string][]string
	Children   map[string]*Object
	Dataset    *Dataset
	// Partial marks an object that may have children or attributes not given here.
	Partial bool
}

// Find follows a path of names parted by slashes. If it finds nothing, known
// says whether the object is surely absent.
func (o *Object) Find(path string) (found *Object, known bool) {
	for name := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' }) {
		child := o.Children[name]
		if child == nil {
			return nil, !o.Partial
		}
		o = child
	}
	return o, true
}

// A Dataset is a tensor.
type Dataset struct {
	Path  string
	Shape tensor.Shape
	Float tensor.Float
	// The values lie in Size bytes at Offset. Size is 0 if they were not
	// located: then the file's Unread or External says why, or they are Unwritten.
	Offset, Size int64
	Unwritten    bool
}

const (
	signature = "\x89HDF\r\n\x1a\n"
	undefined = -1 // an address with every bit set
)

// Open reads the tree of a file, but not its datasets' values. An error that is
// errors.ErrUnsupported says nothing against the file.
func Open(at io.ReaderAt, size int64) (*File, error) {
	r := &reader{blocks: blocks{at: at, size: size}, objects: map[int64]*Object{}, visited: map[int64]bool{}, heaps: map[int64]heap{}}
	root, err := r.superblock()
	if err != nil {
		return nil, err
	}
	if r.Root, err = r.object(root, "/", 0); err != nil {
		return nil, err
	}
	return &r.File, nil
}

type reader struct {
	File
	blocks
	objects map[int64]*Object // nil while its children are being read
	visited map[int64]bool    // header blocks and tree nodes
	heaps   map[int64]heap
}

// superblock returns the address of the root group's header.
func (r *reader) superblock() (root int64, err error) {
	start, err := r.findSignature()
	if err != nil {
		return 0, err
	}
	c := r.peek(start, 96)
	version := c.from(8).uint(1)
	if version > 3 {
		return 0, unsupported("it has a superblock of version %d", version)
	}
	widthsAt, endAt := [...]int64{13, 13, 9, 9}[version], [...]int64{40, 44, 28, 28}[version]
	widths := c.from(widthsAt).uint(2)
	end := c.from(endAt).uint(8)
	root = c.from(64).uint(8)
	switch {
	case r.size-start < 96:
		return 0, fmt.Errorf("%w: it ends inside the superblock", ErrTruncated)
	case c.err != nil:
		return 0, c.err
	case widths != 0x0808:
		return 0, unsupported("its addresses are not 8 bytes wide")
	case end < 96:
		return 0, fmt.Errorf("the superblock gives the impossible size %d", end)
	case end > r.size:
		return 0, fmt.Errorf("%w: %s of its %s bytes are missing", ErrTruncated, humanize.Comma(end-r.size), humanize.Comma(end))
	case start != 0:
		return 0, unsupported("it starts with a user block")
	case version != 0:
		return 0, unsupported("it has a superblock of version %d, as h5py writes when given a libver", version)
	}
	r.Excess, r.size = r.size-end, end
	return root, nil
}

// findSignature looks at the start, and after each size that a user block may have.
func (r *reader) findSignature() (int64, error) {
	for start := int64(0); start < r.size; start = max(512, 2*start) {
		c := r.peek(start, 8)
		if c.err != nil || string(c.data) == signature || start == 0 && strings.HasPrefix(signature, string(c.data)) {
			return start, c.err
		}
	}
	return 0, errors.New("it does not start as an HDF5 file does")
}

type unsupportedError string

func unsupported(format string, args ...any) error {
	return unsupportedError(fmt.Sprintf(format, args...))
}

func (e unsupportedError) Error() string { return string(e) }
func (unsupportedError) Unwrap() error   { return errors.ErrUnsupported }
