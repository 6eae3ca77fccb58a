package main

import (
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/flow/flow/cmd/flow/internal/setup"
	"github.com/flow/flow/flow"
	"github.com/flow/flow/flow/phrase"
	"github.com/flow/flow/flow/plan"
)

const outputHeading = `What each command prints with --json. This file is generated: go test ./cmd/flow -run Generated -update

The objects follow the commands. A field that is marked ? is left out when it is empty, and [X] is a list of X.
A failure adds "error", which is an %s, and may add "diagnostics", which is %s.
A Text is {template: string, values?: [string | number | Text], actions?: [%s]}; see ../reference/commands.md#json.
export prints the format in ../reference/format.md#an-export. mcp and lsp speak their own protocols.

`

// A commandOutput is what some commands print. Each %s in its format is the type of one of its values.
type commandOutput struct {
	commands, format string
	values           []any
}

func commandOutputs() []commandOutput {
	prints := func(commands, format string, values ...any) commandOutput {
		return commandOutput{commands, format, values}
	}
	return []commandOutput{
		prints("status next eval", "%s", flow.Status{}),
		prints("check watch", "%s; watch prints one on each line", flow.Report{}),
		prints("show", "%s; with --at, %s", flow.Inspection{}, flow.Shown{}),
		prints("why", "{step: string, state: string, reasons: %s}", []plan.Reason{}),
		prints("graph", "{format: string, graph: string}"),
		prints("serve", "{url: string}"),
		prints("claim", "%s", flow.Claim{}),
		prints("context", "%s", flow.Brief{}),
		prints("release", "{step: string, released: boolean}"),
		prints("done", "%s", flow.Attempt{}),
		prints("verify", "%s", flow.Verification{}),
		prints("start run", "%s; with --dry-run, %s. Events go to standard error.", flow.Outcome{}, flow.Rehearsal{}),
		prints("stop", "%s", flow.Stopping{}),
		prints("report", "%s", flow.Account{}),
		prints("add set rename remove tick propose commit rebase discard revert note retract restore answer say",
			`%s; if there is nothing to change, its state is "committed" and its draft is empty`, flow.Draft{}),
		prints("archive", "%s", flow.Archived{}),
		prints("drafts", "{drafts: %[1]s, discarded?: %[1]s}", []flow.Draft{}),
		prints("diff", "%s for a draft, and %s for a step", flow.Review{}, flow.StepDiff{}),
		prints("review", "%s; with --approve, --reject, --reply or --run, %s", flow.Review{}, flow.Draft{}),
		prints("entries", "{entries: %s}", []flow.Entry{}),
		prints("ask", "%s", flow.Asked{}),
		prints("vote", "%s", flow.VoteResult{}),
		prints("compact", "%s", flow.Compaction{}),
		prints("log", "{revisions: %s}", []flow.Revision{}),
		prints("undo", "%s", flow.Undone{}),
		prints("confirm", "%s", flow.Confirmation{}),
		prints("init", "%s", flow.Created{}),
		prints("import", "%s", flow.Imported{}),
		prints("setup", "%s", setup.Result{}),
		prints("hook", "%s", flow.Hook{}),
		prints("doctor", "{ok: boolean, findings: %s}", []flow.Finding{}),
	}
}

func TestTheGeneratedListOfJSONFieldsIsUpToDate(t *testing.T) {
	const file = "../../docs/schema/output.txt"
	list := fieldList{t: t, sources: map[string]typeSources{}}
	text := list.format(outputHeading, flow.Error{}, []plan.Diagnostic{}, phrase.Action{})
	described := []string{"export", "mcp", "lsp"}
	for _, output := range commandOutputs() {
		commands := strings.Fields(output.commands)
		described = append(described, commands...)
		text += strings.Join(commands, ", ") + ": " + list.format(output.format, output.values...) + "\n"
	}
	for _, group := range commandGroups() {
		for _, c := range group.commands {
			if !slices.Contains(described, c.name) {
				t.Errorf("commandOutputs does not say what %s prints", c.name)
			}
		}
	}
	for i := 0; i < len(list.objects); i++ { // listing an object's fields adds the objects that they hold
		text += "\n" + list.objectName(list.objects[i]) + "\n" + list.fields(list.objects[i])
	}
	if *update {
		if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if old, _ := os.ReadFile(file); strings.ReplaceAll(string(old), "\r\n", "\n") != text {
		t.Error("docs/schema/output.txt is out of date; to write it, run: go test ./cmd/flow -run Generated -update")
	}
}

// A fieldList describes Go types as the JSON that they become.
type fieldList struct {
	t       *testing.T
	objects []reflect.Type         // in the order of their first mention
	sources map[string]typeSources // by package
}

func (l *fieldList) format(format string, values ...any) string {
	var names []any
	for _, value := range values {
		names = append(names, l.typeName(reflect.TypeOf(value)))
	}
	return fmt.Sprintf(format, names...)
}

func (l *fieldList) typeName(typ reflect.Type) string {
	switch typ {
	case reflect.TypeFor[time.Time]():
		return "time"
	case reflect.TypeFor[phrase.Text]():
		return "Text"
	case reflect.TypeFor[json.RawMessage](), reflect.TypeFor[any]():
		return "any"
	}
	switch typ.Kind() {
	case reflect.Pointer:
		return l.typeName(typ.Elem())
	case reflect.Slice:
		return "[" + l.typeName(typ.Elem()) + "]"
	case reflect.Map:
		return "{NAME: " + l.typeName(typ.Elem()) + "}"
	case reflect.Struct:
		return l.objectName(typ)
	case reflect.Bool:
		return "boolean"
	case reflect.String:
		if values := l.source(typ).constants[typ.Name()]; len(values) > 0 {
			return strings.Join(values, " | ")
		}
		return "string"
	}
	return "number"
}

// objectName adds the package to the name of a type whose own name is taken.
func (l *fieldList) objectName(typ reflect.Type) string {
	if !slices.Contains(l.objects, typ) {
		l.objects = append(l.objects, typ)
	}
	if first := slices.IndexFunc(l.objects, func(o reflect.Type) bool { return o.Name() == typ.Name() }); l.objects[first] != typ {
		return path.Base(typ.PkgPath()) + "." + typ.Name()
	}
	return typ.Name()
}

func (l *fieldList) fields(typ reflect.Type) (text string) {
	for field := range typ.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		isPointer := field.Type.Kind() == reflect.Pointer
		switch {
		case field.Anonymous && name == "" && isPointer:
			text += "  the fields of " + l.typeName(field.Type) + ", if there is one\n"
		case field.Anonymous && name == "":
			text += "  the fields of " + l.typeName(field.Type) + "\n"
		case name != "-" && field.IsExported():
			kind := l.typeName(field.Type)
			if strings.Contains(options, "omit") {
				name += "?"
			} else if isPointer {
				kind += " or null"
			}
			text += "  " + name + ": " + kind
			if comment := l.source(typ).comments[typ.Name()+"."+field.Name]; comment != "" {
				text += "  # " + comment
			}
			text += "\n"
		}
	}
	return text
}

// typeSources holds what reflection cannot see of a package's types.
type typeSources struct {
	comments  map[string]string   // by Type.Field
	constants map[string][]string // the quoted values of each string type
}

func (l *fieldList) source(typ reflect.Type) typeSources {
	dir, ours := strings.CutPrefix(typ.PkgPath(), "github.com/flow/flow/")
	if found, ok := l.sources[dir]; ok || !ours {
		return found
	}
	found := typeSources{map[string]string{}, map[string][]string{}}
	files, _ := filepath.Glob("../../" + dir + "/*.go")
	for _, file := range slices.DeleteFunc(files, func(f string) bool { return strings.HasSuffix(f, "_test.go") }) {
		tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ParseComments)
		if err != nil {
			l.t.Fatal(err)
		}
		for node := range ast.Preorder(tree) {
			found.add(node)
		}
	}
	l.sources[dir] = found
	return found
}

func (s typeSources) add(node ast.Node) {
	switch spec := node.(type) {
	case *ast.TypeSpec:
		if object, ok := spec.Type.(*ast.StructType); ok {
			for _, field := range object.Fields.List {
				for _, name := range field.Names {
					s.comments[spec.Name.Name+"."+name.Name] = strings.Join(strings.Fields(field.Doc.Text()+field.Comment.Text()), " ")
				}
			}
		}
	case *ast.ValueSpec:
		if typ, ok := spec.Type.(*ast.Ident); ok && len(spec.Values) == 1 {
			if value, ok := spec.Values[0].(*ast.BasicLit); ok && value.Kind == token.STRING {
				s.constants[typ.Name] = append(s.constants[typ.Name], value.Value)
			}
		}
	}
}
