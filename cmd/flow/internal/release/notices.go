package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// page is the package that embeds the page. Its build writes the notices of the npm packages that it bundles.
const page = "cmd/flow/internal/web/"

var legalName = regexp.MustCompile(`(?i)^(third.party.)?(licen[cs]es?|copying|notices?|patents)([-_][a-z0-9.-]+?)??(\.(txt|md))?$`)

func isLicence(name string) bool { return legalName.MatchString(name) && path.Ext(name) != ".go" }

// notices returns the licences of all that is linked into, or embedded in, a target's program.
func (s *source) notices(t target) ([]byte, error) {
	parts, err := s.goLicences(t)
	if err != nil {
		return nil, err
	}
	bundled := tree{}
	for name, f := range s.files {
		if strings.HasPrefix(name, page) && isLicence(path.Base(name)) {
			bundled[path.Base(name)] = f
		}
	}
	if slices.ContainsFunc(s.files.names(), func(name string) bool { return strings.HasPrefix(name, page) }) {
		parts["npm packages in the page of flow serve"] = bundled
	}
	out := bytes.NewBufferString("flow includes the software below, each under its own terms.\n")
	for _, part := range slices.Sorted(maps.Keys(parts)) {
		if len(parts[part]) == 0 {
			return nil, fmt.Errorf("found no licence for %s, so it cannot be passed on", part)
		}
		for _, name := range parts[part].names() {
			fmt.Fprintf(out, "\n%s\n%s: %s\n%[1]s\n\n%[4]s\n", strings.Repeat("=", 80), part, name, bytes.TrimRight(parts[part][name].data, "\r\n"))
		}
	}
	return out.Bytes(), nil
}

// goLicences looks in every folder from each linked package up to its module, since a part may have terms of its own.
func (s *source) goLicences(t target) (map[string]tree, error) {
	listed, err := s.goFor(t, "list", "-deps", "-json=Dir,Root,Standard,Module", "./cmd/flow")
	if err != nil {
		return nil, err
	}
	parts := map[string]tree{}
	for packages := json.NewDecoder(strings.NewReader(listed)); packages.More(); {
		var p struct {
			Dir, Root string
			Standard  bool
			Module    struct {
				Path, Version string
				Main          bool
			}
		}
		if err := packages.Decode(&p); err != nil {
			return nil, err
		}
		part := p.Module.Path + " " + p.Module.Version
		if p.Module.Main {
			continue
		} else if p.Standard {
			part = "Go's runtime and standard library"
		}
		if parts[part] == nil {
			parts[part] = tree{}
		}
		for dir := p.Dir; len(dir) >= len(p.Root) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if err := addLicences(parts[part], p.Root, dir); err != nil {
				return nil, err
			}
		}
	}
	return parts, nil
}

func addLicences(to tree, root, dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if err == nil && !entry.IsDir() && isLicence(entry.Name()) {
			var f file
			name := filepath.Join(dir, entry.Name())
			f.data, err = os.ReadFile(name)
			to[filepath.ToSlash(name[len(root)+1:])] = f
		}
	}
	return err
}
