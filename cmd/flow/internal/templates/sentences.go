package templates

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"
)

var (
	behindThePage = regexp.MustCompile(`^(flow|markdown|revision|gates|cmd/flow/internal/web)/`)
	// notShown matches the files whose text is for agents or other programs, or belongs to a command that the page lacks.
	notShown = regexp.MustCompile(`/(phrase|brief|agents|importer|merge|draw|simdisk)/|/[a-z_]*(prompt|packet|briefing|markdown)[a-z_]*\.go$` +
		`|/engine/(import|doctor|init|start|setup|hook|guard|merge|staged|committable|export|suggest|compact|context|template|vote|archive\.)` +
		`|/dispatch/(try_roles|rehearse)|/git/(hook|driver)|/panel/vote|/plan/archive_(write|select)|/shell/(reports|tally)|^revision/patch|/web/render`)
)

// Sentences returns all the text in the code behind the page, so that no sentence needs a mark in order to be translated.
// A chain of + is one template, with %s for what is not constant, and each paragraph is a template of its own.
func Sentences() (found []Template, err error) {
	loaded, err := load()
	for _, p := range loaded {
		f := &finder{Package: p}
		for _, file := range p.Syntax {
			name := strings.TrimPrefix(p.PkgPath, module) + "/" + filepath.Base(p.Fset.File(file.Pos()).Name())
			if behindThePage.MatchString(name) && !notShown.MatchString(name) {
				ast.Inspect(file, f.visitText)
			}
		}
		found = append(found, f.found...)
	}
	return found, err
}

func (f *finder) visitText(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.ImportSpec, *ast.Field:
		return false
	case *ast.KeyValueExpr:
		key, _ := node.Key.(*ast.Ident)
		return key == nil || key.Name != "Help" // for editors
	case *ast.CallExpr:
		return f.visitCall(node)
	case *ast.BasicLit:
		if node.Kind == token.STRING {
			f.addText(node, f.chain(node))
		}
	case *ast.BinaryExpr:
		if basic, ok := f.TypesInfo.TypeOf(node).Underlying().(*types.Basic); ok && node.Op == token.ADD && basic.Info()&types.IsString != 0 {
			f.addText(node, f.chain(node))
			return false
		}
	}
	return true
}

// visitCall passes over the constants that are only looked for in other text, and gives a counted noun both its forms.
func (f *finder) visitCall(call *ast.CallExpr) bool {
	callee, ok := typeutil.Callee(f.TypesInfo, call).(*types.Func)
	if !ok || callee.Pkg() == nil {
		return true
	}
	counts := callee.FullName() == phrasePackage+".Count" || callee.FullName() == module+"flow/internal/words.Plural"
	if !counts && !slices.Contains([]string{"strings", "bytes", "regexp", "time"}, callee.Pkg().Path()) {
		return true
	}
	ast.Inspect(call.Fun, f.visitText)
	for i, arg := range call.Args {
		if value := f.TypesInfo.Types[arg].Value; value == nil {
			ast.Inspect(arg, f.visitText)
		} else if counts && i == 1 {
			f.add(arg, "%d ", "")
			f.add(arg, "%d ", "s")
		}
	}
	return false
}

// chain returns the template of a literal or a chain of +, and looks for more text in what is not constant.
func (f *finder) chain(expr ast.Expr) string {
	if value := f.TypesInfo.Types[expr].Value; value != nil {
		return constant.StringVal(value)
	}
	if sum, ok := expr.(*ast.BinaryExpr); ok {
		return f.chain(sum.X) + f.chain(sum.Y)
	}
	ast.Inspect(expr, f.visitText)
	return "%s"
}

// addText takes text that starts or ends in the middle of a sentence as having a value there.
func (f *finder) addText(at ast.Node, text string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		if paragraph = strings.Trim(paragraph, "\n"); paragraph == "" {
			continue
		}
		if strings.HasSuffix(paragraph, " ") {
			paragraph += "%s"
		}
		if first, _, isWord := strings.Cut(paragraph, " "); isWord && strings.Trim(first, ",;:.") == "" {
			paragraph = "%s" + paragraph
		}
		f.found = append(f.found, Template{paragraph, f.Fset.Position(at.Pos())})
	}
}
