package main

import (
	"fmt"
	"go/types"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

// A stub is the API of a module, written as the source of one package: flow.Draft is Flow_Draft there, wherever it is
// declared. apidiff needs that, because it takes a type that has moved behind an alias for a different type.
type stub struct {
	module   string
	packages map[string]*types.Package // those of the module, by path
	imports  map[string]bool
	names    map[types.Object]string
	queue    []types.Object
}

func stubOf(module string, public []*types.Package) string {
	s := &stub{module: module, packages: map[string]*types.Package{}, imports: map[string]bool{}, names: map[types.Object]string{}}
	for _, pkg := range public {
		prefix := strings.ReplaceAll(strings.TrimPrefix(pkg.Path(), module+"/"), "/", "_")
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				s.add(object, strings.ToUpper(prefix[:1])+prefix[1:]+"_"+name)
			}
		}
	}
	// A type of an internal package takes the place of its first public alias.
	for i, object := range s.queue {
		named, isNamed := types.Unalias(object.Type()).(*types.Named)
		if _, isType := object.(*types.TypeName); isType && isNamed && s.owns(named.Obj().Pkg()) && s.names[named.Obj()] == "" {
			s.queue[i], s.names[named.Obj()] = named.Obj(), s.names[object]
		}
	}
	var body strings.Builder
	for i := 0; i < len(s.queue); i++ { // it grows as declarations mention other types
		body.WriteString(s.declare(s.queue[i]))
	}
	head := "package api\n\n"
	for _, imported := range slices.Sorted(maps.Keys(s.imports)) {
		head += fmt.Sprintf("import %q\n", imported)
	}
	return head + "\n" + body.String()
}

func (s *stub) add(object types.Object, name string) {
	s.names[object], s.queue = name, append(s.queue, object)
}

func (s *stub) owns(pkg *types.Package) bool {
	return pkg != nil && strings.HasPrefix(pkg.Path(), s.module+"/")
}

func (s *stub) declare(object types.Object) string {
	name := s.names[object]
	switch object := object.(type) {
	case *types.Const:
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 {
			return fmt.Sprintf("const %s = %s\n", name, object.Val().ExactString())
		}
		return fmt.Sprintf("const %s %s = %s\n", name, s.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		return fmt.Sprintf("var %s %s\n", name, s.spell(object.Type()))
	case *types.Func:
		return fmt.Sprintf("func %s%s {}\n", name, s.signature(object))
	}
	if object.(*types.TypeName).IsAlias() {
		return fmt.Sprintf("type %s = %s\n", name, s.spell(types.Unalias(object.Type())))
	}
	named := object.Type().(*types.Named)
	text := fmt.Sprintf("type %s %s\n", name, s.underlying(named.Underlying()))
	for method := range named.Methods() {
		if method.Exported() {
			text += fmt.Sprintf("func (%s) %s%s {}\n", s.spell(method.Signature().Recv().Type()), method.Name(), s.signature(method))
		}
	}
	return text
}

// signature leaves out the names that the compiler makes up for results.
func (s *stub) signature(f *types.Func) string {
	return madeUpName.ReplaceAllString(strings.TrimPrefix(s.spell(f.Type()), "func"), "")
}

// underlying leaves out a struct's private fields, but keeps whether it can be compared.
func (s *stub) underlying(t types.Type) string {
	fields, isStruct := t.(*types.Struct)
	if !isStruct {
		return s.spell(t)
	}
	text := "struct {\n"
	for i := range fields.NumFields() {
		tag := ""
		if value, ok := reflect.StructTag(fields.Tag(i)).Lookup("json"); ok {
			tag = fmt.Sprintf(" `json:%q`", value)
		}
		if field := fields.Field(i); field.Embedded() {
			text += fmt.Sprintf("\t%s%s\n", s.spell(field.Type()), tag)
		} else if field.Exported() {
			text += fmt.Sprintf("\t%s %s%s\n", field.Name(), s.spell(field.Type()), tag)
		}
	}
	if !types.Comparable(t) {
		text += "\t_ func()\n"
	}
	return text + "}"
}

var (
	ownType    = regexp.MustCompile(`<([\w./-]+)>\.(\w+)`)
	madeUpName = regexp.MustCompile(`#\w+ `)
)

// spell writes a type with the stub's names. A type that has no public name gets a private one, which may change freely.
func (s *stub) spell(t types.Type) string {
	text := types.TypeString(t, func(pkg *types.Package) string {
		if !s.owns(pkg) {
			s.imports[pkg.Path()] = true
			return pkg.Name()
		}
		s.packages[pkg.Path()] = pkg
		return "<" + pkg.Path() + ">"
	})
	return ownType.ReplaceAllStringFunc(text, func(mention string) string {
		parts := ownType.FindStringSubmatch(mention)
		object := s.packages[parts[1]].Scope().Lookup(parts[2])
		if s.names[object] == "" {
			s.add(object, path.Base(parts[1])+"_"+parts[2])
		}
		return s.names[object]
	})
}
