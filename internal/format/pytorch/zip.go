package pytorch

import (
	"archive/zip"
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ingeotec/acervo/internal/base/words"
)

const (
	maxDirectory = 16 << 20 // bytes in an archive's list of entries
	maxExpansion = 100
)

// startsAsZip reports whether torch.load would open a file as an archive.
func startsAsZip(head []byte) bool { return bytes.HasPrefix(head, []byte("PK\x03\x04")) }

// ReadZip reads an archive, with all its values.
func (f *File) ReadZip(r io.ReaderAt, size int64) error {
	entries, err := f.readZipPickles(r, size)
	if err != nil {
		return err
	}
	buffer := make([]byte, scanBuffer)
	for _, e := range entries {
		if err := e.scan(buffer); err != nil {
			return err
		}
	}
	return nil
}

// An entry is where an archive keeps a storage.
type entry struct {
	file    *zip.File
	storage *Storage
}

func (e entry) scan(buffer []byte) error {
	r, err := e.file.Open()
	if err != nil {
		return fmt.Errorf("the tensor %.80q: %w", e.storage.Name, err)
	}
	defer r.Close()
	if err := e.storage.scan(r, buffer); err != nil {
		return err
	}
	// The checksum is compared at the end. PyTorch can be told to write none.
	if _, err := io.Copy(io.Discard, r); err != nil && e.file.CRC32 != 0 {
		return fmt.Errorf("the tensor %.80q fails its checksum", e.storage.Name)
	}
	return nil
}

// readZipPickles returns the storages in the order of the archive.
func (f *File) readZipPickles(r io.ReaderAt, size int64) ([]entry, error) {
	files, err := listZip(r, size)
	if err != nil {
		return nil, err
	}
	// PyTorch looks in the folder of the first entry, and ignores letter case.
	folder, _, _ := strings.Cut(strings.ToLower(files[0].Name), "/")
	byName := map[string]*zip.File{}
	for _, file := range files {
		name := strings.ToLower(file.Name)
		if byName[name] != nil {
			return nil, fmt.Errorf("the archive has %.80q twice", file.Name)
		}
		byName[name] = file
	}
	if byName[folder+"/data.pkl"] == nil {
		return nil, errors.New("it is a zip archive with no data.pkl")
	}
	if err := f.readObject(byName[folder+"/data.pkl"]); err != nil {
		return nil, err
	}
	if byName[folder+"/constants.pkl"] != nil {
		return nil, errors.New("it is a TorchScript program")
	}

	storages := map[*zip.File]*Storage{}
	for _, t := range f.Tensors {
		file := byName[folder+"/data/"+strings.ToLower(t.Storage.key)]
		if file == nil || file.UncompressedSize64 != uint64(t.Storage.Size) {
			return nil, fmt.Errorf("the archive lacks the %s of the tensor %.80q", words.Count(t.Storage.Size, "byte"), t.Name)
		}
		storages[file] = t.Storage
	}
	var entries []entry
	for _, file := range files {
		if storage := storages[file]; storage != nil {
			entries = append(entries, entry{file, storage})
		}
	}
	return entries, nil
}

func (f *File) readObject(file *zip.File) error {
	r, err := file.Open()
	if err != nil {
		return fmt.Errorf("data.pkl: %w", err)
	}
	defer r.Close()
	object, err := f.readPickle(bufio.NewReaderSize(r, 64<<10))
	if err != nil {
		return err
	}
	return f.findTensors(object)
}

// listZip returns an archive's entries, of which there is at least one.
func listZip(r io.ReaderAt, size int64) ([]*zip.File, error) {
	rationed := &rationedReader{r, maxDirectory}
	archive, err := zip.NewReader(rationed, size)
	switch {
	case rationed.left < 0:
		return nil, errors.New("the archive's list of entries is past the limit of 16 MiB")
	case err != nil || len(archive.File) == 0:
		return nil, fmt.Errorf("%w: the list of entries at the archive's end is missing or damaged", ErrTruncated)
	}
	rationed.left = unlimited

	if !endsAtItsList(archive, size) {
		return nil, errors.New("the archive has bytes that belong to no entry, so readers may differ on what it holds")
	}
	var packed, unpacked float64
	for _, file := range archive.File {
		packed += float64(file.CompressedSize64)
		unpacked += float64(file.UncompressedSize64)
	}
	if packed > float64(size) || unpacked > maxExpansion*float64(size) {
		return nil, errors.New("the archive's entries overlap, or grow to more than 100 times its size")
	}
	return archive.File, nil
}

// endsAtItsList reports whether only the list of entries follows the last of them.
// If one archive is appended to another, readers differ on which they open.
func endsAtItsList(archive *zip.Reader, size int64) bool {
	const listEntry, trailers = 46, 24 + 56 + 20 + 22 // a data descriptor, and the three records at the end
	last := archive.File[len(archive.File)-1]
	end, err := last.DataOffset()
	end += int64(last.CompressedSize64) + trailers + int64(len(archive.Comment))
	for _, file := range archive.File {
		end += int64(listEntry + len(file.Name) + len(file.Extra) + len(file.Comment))
	}
	return err == nil && end >= size
}

// A rationedReader fails once it has been asked for too many bytes.
type rationedReader struct {
	io.ReaderAt
	left int64
}

const unlimited = 1 << 62

func (r *rationedReader) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= int64(len(p))
	if r.left < 0 {
		return 0, io.ErrShortBuffer
	}
	return r.ReaderAt.ReadAt(p, offset)
}
