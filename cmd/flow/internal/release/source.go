package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A source is a copy of one commit. Building from that, and not from the checkout,
// keeps out stray files, which go:embed would take in, and line ends that git converted.
type source struct {
	work, dir string
	files     tree
	commit    string
	date      time.Time
	tags      []string
	dirty     bool
}

func output(dir string, env []string, program string, args ...string) (string, error) {
	var stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = append(cmd.Environ(), env...)
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", filepath.Base(program), strings.Join(args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return string(out), nil
}

func export(checkout, work string) (*source, error) {
	var err error
	git := func(args ...string) (out string) {
		if err == nil {
			out, err = output(checkout, nil, "git", args...)
		}
		return out
	}
	checkout = strings.TrimSpace(git("rev-parse", "--show-toplevel"))
	commit, seconds, _ := strings.Cut(strings.TrimSpace(git("log", "-1", "--no-show-signature", "--format=%H %ct")), " ")
	packed := git("-c", "core.autocrlf=false", "-c", "core.eol=lf", "-c", "core.attributesFile="+os.DevNull, "-c", "tar.umask=022", "archive", "--format=tar", commit)
	s := &source{work: work, dir: filepath.Join(work, "source"), dirty: git("status", "--porcelain") != "",
		tags: strings.Fields(git("tag", "--points-at", commit, "--list", "v[0-9]*"))}
	if err != nil {
		return nil, fmt.Errorf("a release is built from a commit, so run this in a git checkout of flow: %w", err)
	}
	unix, err := strconv.ParseInt(seconds, 10, 64)
	if err != nil {
		return nil, err
	}
	s.commit, s.date = commit[:12], time.Unix(unix, 0).UTC()
	if s.files, err = untar(strings.NewReader(packed)); err != nil {
		return nil, err
	}
	return s, s.files.write(s.dir)
}

// goFor runs go with every setting fixed that would change the program.
func (s *source) goFor(t target, args ...string) (string, error) {
	return output(s.dir, []string{"GOOS=" + t.os(), "GOARCH=" + t.arch(), "GOFLAGS=-mod=readonly -trimpath -buildvcs=false",
		"CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0", "GOEXPERIMENT=", "GOFIPS140=off", "GOWORK=off"}, "go", args...)
}

// build stamps the commit itself. Go's own stamp depends on which tags a clone has.
func (s *source) build(t target) (program string, err error) {
	program = filepath.Join(s.work, t.os(), t.arch(), t.program())
	_, err = s.goFor(t, "build", "-ldflags=-s -w -X main.builtFrom="+s.commit, "-o", program, "./cmd/flow")
	return program, err
}

// version asks the program, so that the archives cannot be named otherwise.
func (s *source) version(program string) (string, error) {
	said, err := output(s.work, nil, program, "--version")
	if err != nil {
		return "", err
	}
	version, stamped := strings.CutSuffix(strings.TrimPrefix(said, "flow "), "+"+s.commit+"\n")
	if !stamped {
		return "", fmt.Errorf("flow --version says %q, which does not end in the commit %s", said, s.commit)
	}
	if len(s.tags) > 0 && !slices.Contains(s.tags, "v"+version) {
		return "", fmt.Errorf("the commit is tagged %s, but flow says that it is %s: change cmd/flow/version.go, or the tag", strings.Join(s.tags, " and "), version)
	}
	return version, nil
}

// manual returns the files of the commit that users read, without those that need a checkout.
func (s *source) manual() tree {
	files := tree{}
	for name, f := range s.files {
		top, _, _ := strings.Cut(name, "/")
		if (top == "README.md" || top == "docs" || top == "examples" || isLicence(top)) && !strings.HasPrefix(name, "docs/release/") && name != "examples/demo.sh" {
			files[name] = f
		}
	}
	return files
}
