// Package templates lists the templates of flow's messages and hints from its source, for tests and for translation.
package templates

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"sync"

	"golang.org/x/tools/go/packages"
	"golang.org/x/tools/go/types/typeutil"

	"github.com/flow/flow/flow/phrase"
)

const (
	module        = "github.com/flow/flow/"
	phrasePackage = module + "flow/phrase"
)

// A Template is one that the source holds.
type Template struct {
	// Text is "" where the source computes a template, which nobody could then translate.
	Text string
	At   token.Position
}

// load is shared by the tests, since it takes seconds.
var load = sync.OnceValues(func() ([]*packages.Package, error) {
	mode := packages.NeedName | packages.NeedSyntax | packages.NeedTypes | packages.NeedTypesInfo
	loaded, err := packages.Load(&packages.Config{Mode: mode}, module+"...")
	for _, p := range loaded {
		if len(p.Errors) > 0 {
			return nil, errors.New(p.Errors[0].Error())
		}
	}
	return loaded, err
})

// List returns every constant that is used as a phrase.Text, or passed as the template before a function's values.
func List() ([]Template, error) {
	loaded, err := load()
	if err != nil {
		return nil, err
	}
	var found []Template
	for _, p := range loaded {
		if p.PkgPath == phrasePackage || p.Name == "templates" {
			continue
		}
		f := &finder{Package: p}
		for _, file := range p.Syntax {
			ast.Inspect(file, f.visit)
		}
		found = append(found, f.found...)
	}
	return found, nil
}

type finder struct {
	*packages.Package
	found []Template
}

func (f *finder) visit(node ast.Node) bool {
	if assignment, ok := node.(*ast.AssignStmt); ok {
		for _, target := range assignment.Lhs {
			if field, ok := target.(*ast.SelectorExpr); ok && isError(f.TypesInfo.TypeOf(field.X)) && (field.Sel.Name == "Message" || field.Sel.Name == "Hint") {
				f.add(field, "", "")
			}
		}
	}
	expr, isExpr := node.(ast.Expr)
	if !isExpr {
		return true
	}
	value := f.TypesInfo.Types[expr]
	if isText(value.Type) && value.Value != nil {
		f.add(expr, "", "")
		return false
	}
	switch expr := expr.(type) {
	case *ast.UnaryExpr:
		if _, isLiteral := expr.X.(*ast.CompositeLit); isLiteral && isError(value.Type) && f.Name != "fault" {
			f.add(expr, "", "")
		}
	case *ast.BinaryExpr:
		if isText(value.Type) {
			f.add(expr, "", "")
		}
	case *ast.CallExpr:
		if callee, ok := typeutil.Callee(f.TypesInfo, expr).(*types.Func); ok {
			f.call(expr, callee)
		} else if isText(value.Type) && f.TypesInfo.Types[expr.Fun].IsType() && f.Name != "fault" { // for fault.New, its callers are looked at
			f.add(expr, "", "")
		}
	}
	return true
}

func (f *finder) call(call *ast.CallExpr, callee *types.Func) {
	params := callee.Signature().Params()
	n := params.Len()
	switch {
	case callee.FullName() == phrasePackage+".Count":
		f.add(call.Args[1], "%d ", "")
		f.add(call.Args[1], "%d ", "s")
	case callee.Signature().Variadic() && n > 1 && params.At(n-2).Name() == "template":
		// A function that only passes its own template on has callers that are looked at in turn.
		if name, ok := call.Args[n-2].(*ast.Ident); !ok || name.Name != "template" || !call.Ellipsis.IsValid() {
			f.add(call.Args[n-2], "", "")
		}
	}
	if strings.HasSuffix(callee.FullName(), "/fault.New") && !isText(f.TypesInfo.TypeOf(call.Args[2])) {
		f.add(call.Args[2], "", "")
	}
}

func (f *finder) add(expr ast.Expr, prefix, suffix string) {
	t := Template{At: f.Fset.Position(expr.Pos())}
	if value := f.TypesInfo.Types[expr].Value; value != nil {
		if t.Text = prefix + constant.StringVal(value) + suffix; t.Text == "" {
			return
		}
	}
	f.found = append(f.found, t)
}

// isError recognises *flow.Error, which has no template if it is filled in by hand.
func isError(t types.Type) bool {
	pointer, ok := t.(*types.Pointer)
	return ok && types.Unalias(pointer.Elem()).String() == module+"flow/internal/fault.Error"
}

func isText(t types.Type) bool { return t != nil && t.String() == phrasePackage+".Text" }

// Example returns a template with this text for each of its values.
func (t Template) Example(value string) phrase.Text {
	return phrase.Of(t.Text, slices.Repeat([]any{value}, strings.Count(t.Text, "%"))...)
}

// Actions returns those of an example of the template.
func (t Template) Actions(value string) (actions []phrase.Action) {
	t.Example(value).Render(func(a phrase.Action) string {
		actions = append(actions, a)
		return ""
	})
	return actions
}
