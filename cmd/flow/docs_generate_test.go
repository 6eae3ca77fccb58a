package main

import (
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/flow/flow/flow/plan"
)

var update = flag.Bool("update", false, "write the generated parts of the manual")

// A page asks for a generated part by naming it in the first of two comments.
var generatedPart = regexp.MustCompile(`(?s)<!-- generated: ([a-z ]+) -->\n.*?<!-- end -->`)

func TestTheGeneratedPartsOfTheManualAreUpToDate(t *testing.T) {
	parts := generateParts(t)
	for _, page := range docPages(t) {
		want := generatedPart.ReplaceAllStringFunc(page.text, func(old string) string {
			name := generatedPart.FindStringSubmatch(old)[1]
			part := strings.TrimSpace(parts[name])
			if delete(parts, name); part == "" {
				t.Fatalf("%s asks for %q, which is unknown, empty or on another page", page.path, name)
			}
			return "<!-- generated: " + name + " -->\n\n" + part + "\n\n<!-- end -->"
		})
		if want == page.text {
			continue
		}
		if !*update {
			t.Errorf("%s is out of date; to write it, run: go test ./cmd/flow -run Generated -update", page.path)
		} else if err := os.WriteFile("../../"+page.path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for name := range parts {
		t.Errorf("no page asks for %q", name)
	}
}

func generateParts(t *testing.T) map[string]string {
	root := rootCommand(newApp(nil, io.Discard, io.Discard, func(string) string { return "" }))
	// Codes are in no table that a program could read, so they are taken from the source.
	faults, frontEnds := goSource(t, "../../flow/internal/fault"), goSource(t, ".")
	rules := goSource(t, "../../flow/plan") + goSource(t, "../../flow/internal/engine")
	errors := append(captures(faults, `(?m)^\t[A-Z]\w+ += "([a-z-]+)"`), captures(frontEnds, `flow\.NewError\(flow\.\w+, "([a-z-]+)"`)...)
	return map[string]string{
		"commands":    commandTables(root),
		"flags":       flagList(root.PersistentFlags()),
		"step keys":   keyList(plan.Keys(plan.StepFile), ""),
		"policy keys": keyList(plan.Keys(plan.RulesFile), ""),
		"exit codes":  exitCodeTable(faults),
		"errors":      codeList(errors),
		"diagnostics": "**Errors:** " + codeList(captures(rules, `(?:\((?:Error|severity), |\.fail\(|failure\(|refuseFile\(|code :?= (?:Error, )?)"([a-z-]+)"`)) +
			"\n\n**Warnings:** " + codeList(captures(rules, `(?:\((?:Warning|severity), |warning\(|ignoreParent\(i, )"([a-z-]+)"`)),
	}
}

func commandTables(root *cobra.Command) string {
	var out strings.Builder
	for _, group := range root.Groups() {
		fmt.Fprintf(&out, "| %s | |\n|---|---|\n", strings.TrimSuffix(group.Title, ":"))
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID && !cmd.Hidden {
				fmt.Fprintf(&out, "| `%s` | %s |\n", strings.ReplaceAll(cmd.Use, "|", `\|`), cmd.Short)
			}
		}
		out.WriteString("\n")
	}
	return out.String()
}

func flagList(flags *pflag.FlagSet) (list string) {
	flags.VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := "--" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand
		}
		list += fmt.Sprintf("- `%s`: %s\n", strings.TrimSpace(name+" "+strings.ToUpper(value)), usage)
	})
	return list
}

// keyList nests the keys of a map under its own. A map that several keys take is listed once, and what only flow writes is not opened.
func keyList(keys []plan.Key, indent string) (list string) {
	for i, key := range keys {
		if key.Name == "" {
			list += keyList(key.Keys, indent)
			continue
		}
		list += fmt.Sprintf("%s- `%s`: %s", indent, key.Name, key.Help)
		if len(key.Values) > 1 {
			list += " Values: `" + strings.Join(key.Values, "`, `") + "`."
		}
		first := slices.IndexFunc(keys, func(k plan.Key) bool { return len(k.Keys) > 0 && len(key.Keys) > 0 && &k.Keys[0] == &key.Keys[0] })
		switch {
		case first < 0 || key.ReadOnly:
			list += "\n"
		case first < i:
			list += " It has the same keys as `" + keys[first].Name + "`.\n"
		default:
			list += "\n" + keyList(key.Keys, indent+"  ")
		}
	}
	return list
}

func exitCodeTable(faults string) string {
	table := "| Code | Means |\n|---|---|\n| 0 | success |\n"
	for _, kind := range regexp.MustCompile(`Kind = (\d) // (.*)`).FindAllStringSubmatch(faults, -1) {
		table += "| " + kind[1] + " | " + kind[2] + " |\n"
	}
	return table
}

func codeList(codes []string) string {
	slices.Sort(codes)
	var lines []string
	for chunk := range slices.Chunk(slices.Compact(codes), 8) {
		lines = append(lines, "`"+strings.Join(chunk, "`, `")+"`")
	}
	return strings.Join(lines, ",\n")
}

func captures(text, pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// goSource joins the Go files under a folder, without the tests.
func goSource(t *testing.T, dir string) string {
	return joinFiles(t, dir, func(path string) bool { return strings.HasSuffix(path, ".go") && !strings.HasSuffix(path, "_test.go") })
}

func joinFiles(t *testing.T, dir string, wanted func(path string) bool) string {
	var text strings.Builder
	if err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "node_modules":
			return filepath.SkipDir
		case !wanted(path):
			return nil
		}
		data, err := os.ReadFile(path)
		text.WriteString(strings.ReplaceAll(string(data), "\r\n", "\n"))
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}
