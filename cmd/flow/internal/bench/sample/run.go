package sample

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"strings"
)

// InstantRoles is the part of a policy that names an implementer and a reviewer who take no time.
const InstantRoles = `roles:
  implementer: {run: 'echo done >$FLOW_STEP.txt'}
  reviewer: {run: 'echo ''{"verdict": "approve", "reason": "Fine."}'''}
`

// Notes returns a PROGRESS.md of n notes. Every tenth is about the whole plan, which fills every brief. The rest are about single steps.
func Notes(n, steps int) string {
	return "# Progress\n" + Lines(n, func(i int) string {
		about := ""
		if i%10 != 0 {
			about = " · step " + ID(i/10%steps+1)
		}
		return fmt.Sprintf("\n### E-%010d · note · 2026-03-01T09:30:00Z · agent builder%s\n\n> Query %d was slow until the cache was warm.\n", i, about, i)
	})
}

// NodeProject returns a project that depends on n packages of 25 files, which it keeps as tarballs, so that npm needs no network.
func NodeProject(n int) Files {
	files := Files{".gitignore": "node_modules\n"}
	var dependencies []string
	for i := range n {
		name := fmt.Sprint("package-", i)
		contents := Files{"package.json": fmt.Sprintf(`{"name": %q, "version": "1.0.0"}`, name)}
		for k := range 24 {
			contents[fmt.Sprintf("lib/module%d.js", k)] = Lines(100, func(line int) string { return fmt.Sprintf("exports.value%d = %d;\n", line, i*k) })
		}
		files["vendor/"+name+".tgz"] = contents.tarball()
		dependencies = append(dependencies, fmt.Sprintf(`%q: "file:vendor/%s.tgz"`, name, name))
	}
	files["package.json"] = `{"name": "project", "private": true, "dependencies": {` + strings.Join(dependencies, ", ") + "}}\n"
	return files
}

// tarball packs the files as npm does. Writing to memory cannot fail.
func (f Files) tarball() string {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, text := range f {
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), zipped.Close()
	return packed.String()
}
