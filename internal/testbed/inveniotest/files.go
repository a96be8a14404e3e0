package inveniotest

import (
	"crypto/md5"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
)

// A File is one of a record's.
type File struct {
	Data []byte

	key       string
	committed bool
}

func (f *File) view() object {
	if !f.committed {
		return object{"key": f.key, "status": "pending"}
	}
	return object{"key": f.key, "status": "completed", "size": len(f.Data), "checksum": fmt.Sprintf("md5:%x", md5.Sum(f.Data))}
}

func ofFile(handle func(*http.Request, *File) (int, any)) recordHandler {
	return func(request *http.Request, r *Record) (int, any) {
		file := r.Files[request.PathValue("key")]
		if file == nil {
			return refuse(http.StatusNotFound, "Not found.")
		}
		return handle(request, file)
	}
}

func listFiles(_ *http.Request, r *Record) (int, any) {
	entries := []object{}
	for _, file := range r.Files {
		entries = append(entries, file.view())
	}
	return http.StatusOK, object{"enabled": true, "entries": entries}
}

func startFiles(request *http.Request, r *Record) (int, any) {
	var files []struct{ Key string }
	if json.NewDecoder(request.Body).Decode(&files) != nil {
		return refuse(http.StatusBadRequest, "Unable to decode JSON data in request body.")
	}
	for _, file := range files {
		if r.Files[file.Key] != nil {
			return refuse(http.StatusBadRequest, "File with key "+file.Key+" already exists.")
		}
		r.Files[file.Key] = &File{key: file.Key}
	}
	_, listing := listFiles(request, r)
	return http.StatusCreated, listing
}

func (s *Server) receive(request *http.Request, file *File) (int, any) {
	if request.Header.Get("Content-Type") != "application/octet-stream" {
		return refuse(http.StatusUnsupportedMediaType, "Invalid 'Content-Type' header.")
	}
	file.Data, _ = io.ReadAll(request.Body)
	if s.Corrupt {
		file.Data = file.Data[:len(file.Data)-1]
	}
	return http.StatusOK, file.view()
}

func commit(_ *http.Request, file *File) (int, any) {
	if len(file.Data) == 0 {
		return refuse(http.StatusBadRequest, "Empty files are not accepted.")
	}
	file.committed = true
	return http.StatusOK, file.view()
}

func removeFile(request *http.Request, r *Record) (int, any) {
	return ofFile(func(_ *http.Request, file *File) (int, any) {
		delete(r.Files, file.key)
		return http.StatusNoContent, nil
	})(request, r)
}
