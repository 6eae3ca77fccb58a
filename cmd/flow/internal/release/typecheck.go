package main

import (
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"strings"
)

// A listed is a package as `go list` gives it.
type listed struct {
	ImportPath, Dir string
	GoFiles         []string
	ImportMap       map[string]string
	Module          struct{ Main bool }

	checked map[string]*types.Package
}

func (p *listed) Import(path string) (*types.Package, error) {
	if real, mapped := p.ImportMap[path]; mapped {
		path = real
	}
	return p.checked[path], nil
}

// typeCheck finds what would keep the module and its tests from compiling for a target. It reads only
// the declarations of other modules, and so takes seconds where the compiler, with nothing cached, takes a minute.
func typeCheck(dir string, t target) error {
	list, err := output(dir, t.env(), "go", "list", "-deps", "-test", "-json=ImportPath,Dir,GoFiles,ImportMap,Module", "./...")
	if err != nil {
		return err
	}
	positions, checked := token.NewFileSet(), map[string]*types.Package{"unsafe": types.Unsafe}
	// A package comes after all that it imports.
	for decoder := json.NewDecoder(strings.NewReader(list)); decoder.More(); {
		p := &listed{checked: checked}
		if err := decoder.Decode(p); err != nil {
			return err
		} else if checked[p.ImportPath] != nil || strings.HasSuffix(p.ImportPath, ".test") {
			continue
		}
		files := make([]*ast.File, len(p.GoFiles))
		for i, name := range p.GoFiles {
			if files[i], err = parser.ParseFile(positions, filepath.Join(p.Dir, name), nil, parser.SkipObjectResolution); err != nil {
				return err
			}
		}
		config := types.Config{Importer: p, IgnoreFuncBodies: !p.Module.Main, Sizes: types.SizesFor("gc", t.arch())}
		path, _, _ := strings.Cut(p.ImportPath, " ")
		if checked[p.ImportPath], err = config.Check(path, positions, files, nil); err != nil {
			return err
		}
	}
	return nil
}
