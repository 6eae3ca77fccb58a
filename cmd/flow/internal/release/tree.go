package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// A tree is files by their slash-separated paths. It knows no owners and no times, which differ from build to build.
type tree map[string]file

type file struct {
	data       []byte
	executable bool
}

func (f file) mode() fs.FileMode {
	if f.executable {
		return 0o755
	}
	return 0o644
}

func (t tree) names() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) write(dir string) error {
	for name, f := range t {
		path := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(path, f.data, f.mode()); err != nil {
			return err
		}
	}
	return nil
}

func untar(r io.Reader) (tree, error) {
	files := tree{}
	for entries := tar.NewReader(r); ; {
		h, err := entries.Next()
		switch {
		case errors.Is(err, io.EOF):
			return files, nil
		case err != nil:
			return nil, err
		case h.Typeflag == tar.TypeDir || h.Typeflag == tar.TypeXGlobalHeader:
			continue
		case h.Typeflag != tar.TypeReg || !filepath.IsLocal(h.Name):
			return nil, fmt.Errorf("%s is not a plain file, so go install would leave it out: put a file in its place", h.Name)
		}
		data, err := io.ReadAll(entries)
		if err != nil {
			return nil, err
		}
		files[h.Name] = file{data, h.Mode&0o100 != 0}
	}
}

func (t tree) tarball(folder string, date time.Time) ([]byte, error) {
	var out bytes.Buffer
	squeezed := gzip.NewWriter(&out)
	w := tar.NewWriter(squeezed)
	for _, name := range t.names() {
		f := t[name]
		if err := w.WriteHeader(&tar.Header{Name: folder + "/" + name, Size: int64(len(f.data)), Mode: int64(f.mode()), ModTime: date}); err != nil {
			return nil, err
		}
		if _, err := w.Write(f.data); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), squeezed.Close())
	return out.Bytes(), err
}

func (t tree) zip(folder string, date time.Time) ([]byte, error) {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range t.names() {
		h := &zip.FileHeader{Name: folder + "/" + name, Method: zip.Deflate, Modified: date}
		h.SetMode(t[name].mode())
		entry, err := w.CreateHeader(h)
		if err == nil {
			_, err = entry.Write(t[name].data)
		}
		if err != nil {
			return nil, err
		}
	}
	err := w.Close()
	return out.Bytes(), err
}
