package blob

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/ingeotec/acervo/internal/base/durable"
	"github.com/ingeotec/acervo/internal/base/fault"
	"github.com/ingeotec/acervo/internal/storage/s3"
)

// Notes are the small files that a store keeps beside its blobs, under names
// such as "indexes/demo". Each is written whole or not at all.
type Notes interface {
	// ReadNote gives a fault.NotFound if there is no such note.
	ReadNote(ctx context.Context, name string) ([]byte, error)
	// WriteNote replaces a note.
	WriteNote(ctx context.Context, name string, data []byte) error
	// CreateNote writes a note, unless there is one of that name.
	CreateNote(ctx context.Context, name string, data []byte) error
	// ListNotes names the notes in a folder, without the folder.
	ListNotes(ctx context.Context, folder string) ([]string, error)
}

// ReadNote implements Notes.
func (s *Disk) ReadNote(_ context.Context, name string) ([]byte, error) {
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fault.NotFound.Errorf("%w", err)
	}
	return data, err
}

// WriteNote implements Notes.
func (s *Disk) WriteNote(_ context.Context, name string, data []byte) error {
	return durable.WriteFile(filepath.Join(s.dir, name), data, 0o644)
}

// CreateNote implements Notes.
func (s *Disk) CreateNote(_ context.Context, name string, data []byte) error {
	return durable.CreateFile(filepath.Join(s.dir, name), data, 0o644)
}

// ListNotes implements Notes.
func (s *Disk) ListNotes(_ context.Context, folder string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, folder))
	var names []string
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") { // or it is still being written
			names = append(names, entry.Name())
		}
	}
	return names, unlessAbsent(err)
}

const noteType = "text/plain"

// ReadNote implements Notes.
func (s *S3) ReadNote(ctx context.Context, name string) ([]byte, error) {
	return s.bucket.ReadFile(ctx, name)
}

// WriteNote implements Notes.
func (s *S3) WriteNote(ctx context.Context, name string, data []byte) error {
	return s.bucket.Put(ctx, name, noteType, s3.BodyOf(data))
}

// CreateNote implements Notes.
func (s *S3) CreateNote(ctx context.Context, name string, data []byte) error {
	return s.bucket.Create(ctx, name, noteType, data)
}

// ListNotes implements Notes.
func (s *S3) ListNotes(ctx context.Context, folder string) ([]string, error) {
	var names []string
	for object, err := range s.bucket.List(ctx, folder+"/") {
		if err != nil {
			return nil, err
		}
		names = append(names, path.Base(object.Key))
	}
	return names, nil
}
