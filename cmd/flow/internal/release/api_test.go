package main

import (
	"cmp"
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/packages"
)

var record = flag.String("record", "", "record the Go API as that of this `release`")

func TestCompatibleGoAPI(t *testing.T) {
	const releases = "../../testdata/releases"
	now := moduleStub(t, "../../../..")
	if *record != "" {
		writeFiles(t, releases, map[string]string{*record + ".api": now})
	}
	files, _ := filepath.Glob(releases + "/*.api")
	if len(files) == 0 {
		t.Fatal("no release is recorded")
	}
	for _, file := range files {
		released, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, change := range breakingChanges(t, string(released), now) {
			t.Errorf("since %s: %s", filepath.Base(file), change)
		}
	}
}

func TestAPIChangesAreSeenBehindAnAlias(t *testing.T) {
	const draft = "type State int\nconst Open State = 1\ntype Draft struct { ID string `json:\"draft\"`; State State }\nfunc (*Draft) Close(force bool) {}\n"
	stubWith := func(public, internal string) string {
		dir := t.TempDir()
		writeFiles(t, dir, map[string]string{"go.mod": "module example.com/m\ngo 1.26\n", "p/p.go": "package p\n" + public, "p/internal/in/in.go": "package in\n" + internal})
		return moduleStub(t, dir)
	}
	released := stubWith(draft+"func New() *Draft { return nil }", "")
	const aliases = "import \"example.com/m/p/internal/in\"\ntype (Draft = in.Draft; State = in.State)\nconst Open = in.Open\nfunc New() *in.Draft { return nil }"
	for _, c := range []struct{ old, new, want string }{
		{"", "", ""},
		{"State State", "State State; Added int", ""},
		{"; State State", "", "P_Draft.State: removed"},
		{"Close", "close", "Close: removed"},
		{"force bool", "force int", "Close: changed"},
		{"= 1", "= 2", "P_Open: value changed"},
		{"State State", "State State; list []int", "comparable"},
		{`"draft"`, `"id"`, "P_Draft.ID: its JSON changed"},
		{`"draft"`, `"draft,omitempty"`, "P_Draft.ID: its JSON changed"},
	} {
		got := strings.Join(breakingChanges(t, released, stubWith(aliases, strings.Replace(draft, c.old, c.new, 1))), "\n")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("with %q for %q: got %q, want %q", c.new, c.old, got, c.want)
		}
	}
}

func writeFiles(t *testing.T, dir string, files map[string]string) {
	for name, text := range files {
		file := filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

// moduleStub covers every package that another module can import.
func moduleStub(t *testing.T, dir string) string {
	var paths []string
	listed := loadPackages(t, dir, packages.NeedName|packages.NeedModule, "./...")
	for _, pkg := range listed {
		if pkg.Name != "main" && !slices.Contains(strings.Split(pkg.PkgPath, "/"), "internal") {
			paths = append(paths, pkg.PkgPath)
		}
	}
	var public []*types.Package
	for _, pkg := range loadPackages(t, dir, packages.NeedName|packages.NeedTypes, paths...) {
		public = append(public, pkg.Types)
	}
	return stubOf(listed[0].Module.Path, public)
}

func loadPackages(t *testing.T, dir string, mode packages.LoadMode, patterns ...string) []*packages.Package {
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: mode}, patterns...)
	if err != nil || packages.PrintErrors(loaded) > 0 {
		t.Fatalf("%s cannot be loaded: %v", patterns, err)
	}
	slices.SortFunc(loaded, func(a, b *packages.Package) int { return cmp.Compare(a.ID, b.ID) })
	return loaded
}

func breakingChanges(t *testing.T, released, now string) (changes []string) {
	before, after := readStub(t, released), readStub(t, now)
	for _, change := range apidiff.Changes(before, after).Changes {
		if !change.Compatible {
			changes = append(changes, change.Message)
		}
	}
	// apidiff does not look at tags.
	tags := jsonTags(after)
	for field, was := range jsonTags(before) {
		if is, kept := tags[field]; kept && is != was {
			changes = append(changes, fmt.Sprintf("%s: its JSON changed from %q to %q", field, was, is))
		}
	}
	return changes
}

func jsonTags(pkg *types.Package) map[string]string {
	tags := map[string]string{}
	for _, name := range pkg.Scope().Names() {
		if fields, ok := pkg.Scope().Lookup(name).Type().Underlying().(*types.Struct); ok {
			for i := range fields.NumFields() {
				tags[name+"."+fields.Field(i).Name()] = reflect.StructTag(fields.Tag(i)).Get("json")
			}
		}
	}
	return tags
}

// stubImports gives a stub the packages that it imports.
type stubImports map[string]*types.Package

func (s stubImports) Import(path string) (*types.Package, error) { return s[path], nil }

func readStub(t *testing.T, text string) *types.Package {
	positions := token.NewFileSet()
	file, err := parser.ParseFile(positions, "stub", text, 0)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, spec := range file.Imports {
		paths = append(paths, strings.Trim(spec.Path.Value, `"`))
	}
	imports := stubImports{}
	if len(paths) > 0 {
		for _, pkg := range loadPackages(t, ".", packages.NeedName|packages.NeedTypes, paths...) {
			imports[pkg.PkgPath] = pkg.Types
		}
	}
	pkg, err := (&types.Config{Importer: imports, IgnoreFuncBodies: true}).Check("api", positions, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return pkg
}
