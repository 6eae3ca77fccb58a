// Command release builds the archives of a release from the commit that is checked out.
//
//	go run ./cmd/flow/internal/release [-o FOLDER] [-only OS/ARCH,...] [-check]
//
// The same commit and the same version of Go give the same bytes.
package main

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// A target is a GOOS and a GOARCH, with a slash between them.
type target string

const host = target(runtime.GOOS + "/" + runtime.GOARCH)

var targets = []target{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

func (t target) os() string   { return strings.Split(string(t), "/")[0] }
func (t target) arch() string { return strings.Split(string(t), "/")[1] }

func (t target) env() []string {
	return []string{"GOOS=" + t.os(), "GOARCH=" + t.arch(), "CGO_ENABLED=0"}
}

func (t target) program() string {
	if t.os() == "windows" {
		return "flow.exe"
	}
	return "flow"
}

func main() {
	out := flag.String("o", ".release", "write the archives to this `folder`")
	only := flag.String("only", "", "build only these `targets`, such as linux/amd64,darwin/arm64")
	onlyCheck := flag.Bool("check", false, "make no archives: compile and vet the files as they are now")
	flag.Parse()
	chosen, err := choose(*only)
	if flag.NArg() > 0 {
		err = fmt.Errorf("%q is no flag: see -help", flag.Arg(0))
	}
	if err == nil && *onlyCheck {
		err = check(".", chosen, os.Stdout)
	} else if err == nil {
		err = release(".", *out, chosen, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release:", err)
		os.Exit(1)
	}
}

func choose(list string) (chosen []target, err error) {
	if list == "" {
		return targets, nil
	}
	for name := range strings.SplitSeq(list, ",") {
		if !slices.Contains(targets, target(name)) {
			return nil, fmt.Errorf("%q is not a target: choose from %s", name, targets)
		}
		chosen = append(chosen, target(name))
	}
	slices.Sort(chosen)
	return slices.Compact(chosen), nil
}

// release writes nothing to out until every archive is built.
func release(checkout, out string, chosen []target, log io.Writer) error {
	work, err := os.MkdirTemp("", "flow-release-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	src, err := export(checkout, work)
	if err != nil {
		return err
	}
	if src.dirty {
		fmt.Fprintln(log, "Changes that are not committed are left out.")
	}
	program, err := src.build(host)
	if err != nil {
		return err
	}
	version, err := src.version(program)
	if err != nil {
		return err
	}
	common := src.manual()
	if err := errors.Join(addCompletions(common, program), addManPages(common, program, version, src.date)); err != nil {
		return err
	}
	archives, sums := tree{}, ""
	for _, t := range chosen {
		name, data, err := src.archive(t, version, maps.Clone(common))
		if err != nil {
			return fmt.Errorf("%s: %w", t, err)
		}
		archives[name] = file{data: data}
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
		fmt.Fprintf(log, "%s  %.1f MB\n", name, float64(len(data))/1e6)
	}
	archives["SHA256SUMS"] = file{data: []byte(sums)}
	// Only a folder that is ours alone may hide what it holds from git.
	if _, err := os.Stat(out); err != nil {
		archives[".gitignore"] = file{data: []byte("*\n")}
	}
	if err := archives.write(out); err != nil {
		return err
	}
	fmt.Fprintf(log, "flow %s+%s is in %s\n", version, src.commit, filepath.Clean(out))
	return nil
}

// archive adds the program and its notices to files, and packs them.
func (s *source) archive(t target, version string, files tree) (name string, data []byte, err error) {
	program, err := s.build(t)
	if err != nil {
		return "", nil, err
	}
	if data, err = os.ReadFile(program); err != nil {
		return "", nil, err
	}
	notices, err := s.notices(t)
	if err != nil {
		return "", nil, err
	}
	files[t.program()], files["THIRD-PARTY-NOTICES.txt"] = file{data: data, executable: true}, file{data: notices}
	name = strings.Join([]string{"flow", version, t.os(), t.arch()}, "_")
	if t.os() == "windows" {
		data, err = files.zip(name, s.date)
		return name + ".zip", data, err
	}
	data, err = files.tarball(name, s.date)
	return name + ".tar.gz", data, err
}
