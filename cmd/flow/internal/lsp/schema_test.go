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

var update = flag.Bool("update", false, "write docs/schema from plan.Keys")

var schemaFiles = map[plan.Role]string{plan.StepFile: top + "/docs/schema/step.json", plan.RulesFile: top + "/docs/schema/policy.json"}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// schemaOf needs no anyOf: keywords for maps and lists do not bind a value of another type.
func schemaOf(s plan.Key, nested bool) *jsonschema.Schema {
	out := &jsonschema.Schema{Description: s.Help, Required: s.Required, ReadOnly: s.ReadOnly, Types: map[string][]string{
		"text": {"string", "number", "boolean"}, "duration": {"string", "number"}, "amount": {"string", "number"}, "count": {"integer"}, "boolean": {"boolean"},
	}[s.Type]}
	if s.Values != nil && s.RefersTo == "" {
		if out.Types = nil; s.Type == "boolean" {
			out.Enum = []any{true, false}
		}
		for _, value := range s.Values {
			out.Enum = append(out.Enum, value)
		}
	}
	if s.Keys != nil {
		out.Types, out.Properties = append(out.Types, "object"), map[string]*jsonschema.Schema{}
		if nested && !s.ReadOnly {
			out.AdditionalProperties = &jsonschema.Schema{Not: &jsonschema.Schema{}}
		}
	}
	for _, key := range s.Keys {
		if key.Name == "" {
			out.Properties, out.AdditionalProperties = nil, schemaOf(key, true)
		} else {
			out.Properties[key.Name], out.PropertyOrder = schemaOf(key, true), append(out.PropertyOrder, key.Name)
		}
	}
	if s.List {
		s.List, s.Help = false, ""
		out.Types, out.Items = append(out.Types, "array"), schemaOf(s, true)
	}
	if len(out.Types) == 1 {
		out.Type, out.Types = out.Types[0], nil
	}
	return out
}

func TestThePublishedSchemasAreMadeFromTheKeys(t *testing.T) {
	whose := map[plan.Role]string{plan.StepFile: "a STEP.md", plan.RulesFile: "IMPLEMENTATION.md"}
	for role, file := range schemaFiles {
		schema := schemaOf(plan.Key{Help: "The front matter of " + whose[role] + ". Other keys are yours, and are kept.", Keys: plan.Keys(role)}, false)
		schema.Schema, schema.Title = "http://json-schema.org/draft-07/schema#", string(role)
		want, err := json.MarshalIndent(schema, "", "  ")
		must(t, err)
		if want = append(want, '\n'); *update {
			must(t, os.WriteFile(file, want, 0o666))
		}
		if got, _ := os.ReadFile(file); strings.ReplaceAll(string(got), "\r\n", "\n") != string(want) {
			t.Errorf("%s is not what plan.Keys says: run this test with -update", file)
		}
	}
}

func fileFor(role plan.Role) string {
	if role == plan.StepFile {
		return "steps/a/STEP.md"
	}
	return string(role)
}

func keyNames(keys []plan.Key) (names []string) {
	for _, key := range keys {
		names = append(names, key.Name)
	}
	slices.Sort(names)
	return names
}

// The parser keeps the policy's keys that it does not know, so only its source says which it does.
func TestThePolicysKeysAreThoseThatTheParserReads(t *testing.T) {
	const source = "policy.go"
	keys := plan.Keys(plan.RulesFile)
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
	if slices.Sort(read); !slices.Equal(read, keyNames(keys)) {
		t.Errorf("%s reads %q, and plan.Keys has %q", source, read, keyNames(keys))
	}
}

func TestNestedKeysAndValuesAreThoseThatTheParserTakes(t *testing.T) {
	var visit func(file string, s plan.Key, front func(value string) string)
	visit = func(file string, s plan.Key, front func(value string) string) {
		problems := func(value string) []plan.Diagnostic {
			return plan.Parse(file, []byte("---\n"+front(value)+"\n---\n")).Problems
		}
		for _, value := range s.Values {
			if slices.ContainsFunc(problems(value), func(d plan.Diagnostic) bool { return strings.Contains(d.Message, strconv.Quote(value)) }) {
				t.Errorf("%s is refused", front(value))
			}
		}
		// The parser refuses a value or a key by listing those that it takes.
		if s.Values != nil && s.RefersTo == "" {
			hint, _, _ := strings.Cut(problems("zzzzzz")[0].Hint, ";")
			hint, _, _ = strings.Cut(hint, ", or ")
			if listed := strings.Fields(strings.NewReplacer(" or ", " ", ",", "").Replace(hint))[1:]; !slices.Equal(listed, s.Values) {
				t.Errorf("%s: the parser lists %q, and plan.Keys %q", front("…"), listed, s.Values)
			}
		}
		beside := ""
		for _, key := range s.Required {
			beside += key + ": 1, "
		}
		var known []string
		for _, d := range problems("{" + beside + "zzzzzz: 1}") {
			if keys, lists := strings.CutPrefix(d.Hint, "its keys are "); lists {
				known = strings.Split(keys, ", ")
			}
		}
		if s.Name == "proof" {
			for field := range reflect.TypeFor[plan.Proof]().Fields() {
				known = append(known, strings.TrimSuffix(field.Tag.Get("json"), ",omitempty"))
			}
		}
		if slices.Sort(known); s.Name != "roles" && !slices.Equal(known, keyNames(s.Keys)) {
			t.Errorf("%s: the parser takes %q, and plan.Keys has %q", front("…"), known, keyNames(s.Keys))
		}
		for _, key := range s.Keys {
			visit(file, key, func(value string) string {
				return front("{" + strings.Replace(beside, key.Name+": 1, ", "", 1) + cmp.Or(key.Name, "name") + ": " + value + "}")
			})
		}
	}
	for role := range schemaFiles {
		for _, key := range plan.Keys(role) {
			visit(fileFor(role), key, func(value string) string { return key.Name + ": " + value })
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
	for _, folder := range []string{"examples", "flow/internal/engine/templates", "docs"} {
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
