package lsp

import (
	"cmp"
	"encoding/json"
	"flag"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/flow/flow/flow/plan"
	"github.com/flow/flow/markdown"
)

const top = "../../../.."

var update = flag.Bool("update", false, "write docs/schema from keys.go")

var schemaFiles = map[plan.Role]string{plan.StepFile: top + "/docs/schema/step.json", plan.RulesFile: top + "/docs/schema/policy.json"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// schema needs no anyOf: keywords for maps and lists do not bind a value of another type.
func (s shape) schema(nested bool) *jsonschema.Schema {
	out := &jsonschema.Schema{Description: s.about, Required: s.required, ReadOnly: s.flows, Types: map[scalar][]string{
		anyText: {"string", "number", "boolean"}, duration: {"string", "number"}, amount: {"string", "number"}, count: {"integer"}, boolean: {"boolean"},
	}[s.scalar]}
	if s.values != nil && s.names == "" {
		out.Types = nil
		for _, value := range s.values {
			out.Enum = append(out.Enum, value)
		}
	}
	if s.keys != nil {
		out.Types, out.Properties = append(out.Types, "object"), map[string]*jsonschema.Schema{}
		if nested && !s.flows {
			out.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		}
	}
	for _, key := range s.keys {
		if key.key == "" {
			out.Properties, out.AdditionalProperties = nil, key.schema(true)
		} else {
			out.Properties[key.key], out.PropertyOrder = key.schema(true), append(out.PropertyOrder, key.key)
		}
	}
	if s.list {
		s.list, s.about = false, ""
		out.Types, out.Items = append(out.Types, "array"), s.schema(true)
	}
	if len(out.Types) == 1 {
		out.Type, out.Types = out.Types[0], nil
	}
	return out
}

func TestThePublishedSchemasAreMadeFromTheKeys(t *testing.T) {
	for role, file := range schemaFiles {
		schema := shapeAt(fileFor(role), nil).schema(false)
		schema.Schema, schema.Title = "http://json-schema.org/draft-07/schema#", string(role)
		want, err := json.MarshalIndent(schema, "", "  ")
		must(t, err)
		if want = append(want, '\n'); *update {
			must(t, os.WriteFile(file, want, 0o666))
		}
		if got, _ := os.ReadFile(file); strings.ReplaceAll(string(got), "\r\n", "\n") != string(want) {
			t.Errorf("%s is not what keys.go says: run this test with -update", file)
		}
	}
}

func fileFor(role plan.Role) string {
	if role == plan.StepFile {
		return "steps/a/STEP.md"
	}
	return string(role)
}

func (s shape) keyNames() (names []string) {
	for _, key := range s.keys {
		names = append(names, key.key)
	}
	slices.Sort(names)
	return names
}

// The parser keeps top-level keys that it does not know, so only its source says which it does.
func TestTopLevelKeysAreThoseThatTheParserReads(t *testing.T) {
	for source, shape := range map[string]shape{"read_step.go": stepShape(), "policy.go": policyShape()} {
		file, err := parser.ParseFile(token.NewFileSet(), top+"/flow/plan/"+source, nil, 0)
		must(t, err)
		var read []string
		for node := range ast.Preorder(file) {
			choice, _ := node.(*ast.SwitchStmt)
			if choice == nil {
				continue
			}
			if tag, _ := choice.Tag.(*ast.SelectorExpr); tag == nil || tag.Sel.Name != "Key" {
				continue
			}
			for _, clause := range choice.Body.List {
				for _, label := range clause.(*ast.CaseClause).List {
					key, _ := strconv.Unquote(label.(*ast.BasicLit).Value)
					read = append(read, key)
				}
			}
		}
		if slices.Sort(read); !slices.Equal(read, shape.keyNames()) {
			t.Errorf("%s reads %q, and keys.go has %q", source, read, shape.keyNames())
		}
	}
}

func TestNestedKeysAndValuesAreThoseThatTheParserTakes(t *testing.T) {
	var visit func(file string, s shape, front func(value string) string)
	visit = func(file string, s shape, front func(value string) string) {
		problems := func(value string) []plan.Diagnostic {
			return plan.Parse(file, []byte("---\n"+front(value)+"\n---\n")).Problems
		}
		for _, value := range s.values {
			if slices.ContainsFunc(problems(value), func(d plan.Diagnostic) bool { return strings.Contains(d.Message, strconv.Quote(value)) }) {
				t.Errorf("%s is refused", front(value))
			}
		}
		// The parser refuses a value or a key by listing those that it takes.
		if s.values != nil && s.names == "" {
			hint, _, _ := strings.Cut(problems("zzzzzz")[0].Hint, ";")
			hint, _, _ = strings.Cut(hint, ", or ")
			if listed := strings.Fields(strings.NewReplacer(" or ", " ", ",", "").Replace(hint))[1:]; !slices.Equal(listed, s.values) {
				t.Errorf("%s: the parser lists %q, and keys.go %q", front("…"), listed, s.values)
			}
		}
		beside := ""
		for _, key := range s.required {
			beside += key + ": 1, "
		}
		var known []string
		for _, d := range problems("{" + beside + "zzzzzz: 1}") {
			if keys, lists := strings.CutPrefix(d.Hint, "its keys are "); lists {
				known = strings.Split(keys, ", ")
			}
		}
		if s.key == "proof" {
			for field := range reflect.TypeFor[plan.Proof]().Fields() {
				known = append(known, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
			}
		}
		if slices.Sort(known); s.key != "roles" && !slices.Equal(known, s.keyNames()) {
			t.Errorf("%s: the parser takes %q, and keys.go has %q", front("…"), known, s.keyNames())
		}
		for _, key := range s.keys {
			visit(file, key, func(value string) string {
				return front("{" + strings.Replace(beside, key.key+": 1, ", "", 1) + cmp.Or(key.key, "name") + ": " + value + "}")
			})
		}
	}
	for role := range schemaFiles {
		for _, key := range shapeAt(fileFor(role), nil).keys {
			visit(fileFor(role), key, func(value string) string { return key.key + ": " + value })
		}
	}
}

func validate(t *testing.T, role plan.Role, text []byte) error {
	t.Helper()
	data, err := os.ReadFile(schemaFiles[role])
	must(t, err)
	var schema jsonschema.Schema
	must(t, json.Unmarshal(data, &schema))
	resolved, err := schema.Resolve(nil)
	must(t, err)
	var front any
	must(t, json.Unmarshal(markdown.Parse(text).Front.JSON(), &front))
	return resolved.Validate(front)
}

func TestExamplesAndTemplatesFitTheSchemas(t *testing.T) {
	fitted := map[plan.Role]int{}
	for _, folder := range []string{"examples", "flow/templates", "docs"} {
		must(t, filepath.WalkDir(filepath.Join(top, folder), func(file string, _ fs.DirEntry, err error) error {
			role := plan.Role(strings.TrimSuffix(filepath.Base(file), ".txt"))
			if text, _ := os.ReadFile(file); schemaFiles[role] != "" && markdown.Parse(text).Front != nil {
				if fitted[role]++; validate(t, role, text) != nil {
					t.Errorf("%s: %v", file, validate(t, role, text))
				}
			}
			return err
		}))
	}
	if fitted[plan.StepFile] < 10 || fitted[plan.RulesFile] == 0 {
		t.Errorf("found only %v", fitted)
	}
}

func TestTheSchemasRefuseWhatFlowRefuses(t *testing.T) {
	for role, fronts := range map[plan.Role][]string{
		plan.StepFile:  {"status: soon", "needs: [{field: ok}]", "needs: [[a]]", "loop: {to: a}", "loop: {to: a, max: many}", "check: {run: a, expcet: b}", "gate: maybe"},
		plan.RulesFile: {"review: true", "roles: {a: {agent: other}}", "budget: {step: {euros: 1}}"},
	} {
		for _, front := range fronts {
			if text := []byte("---\n" + front + "\n---\n"); validate(t, role, text) == nil || plan.Parse(fileFor(role), text).Problems == nil {
				t.Errorf("%s passes", front)
			}
		}
	}
}
