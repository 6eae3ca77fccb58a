package markdown

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain fixes the seed unless -rapid.seed or RAPID_SEED gives another.
func TestMain(m *testing.M) {
	if os.Getenv("RAPID_SEED") == "" {
		if err := flag.Set("rapid.seed", "1"); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func joined(most int, pieces ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, most), func(s []string) string { return strings.Join(s, "") })
}

func anyText() *rapid.Generator[string] {
	return rapid.OneOf(rapid.String(), joined(5, "a", "é🙂", " ", "\n", "\t", "---", ": ", " #", "'", `"`, `\`, "01", "true", "null", ",", "[", "]", "(", "%20", "&amp;", "*", "\u2028", "\u00a0"))
}

func drawValue(t *rapid.T, depth int, toml bool) *Value {
	v := &Value{Kind: Kind(rapid.IntRange(int(Null), int(min(Map, String+Kind(2*depth)))).Draw(t, "kind"))}
	switch v.Kind {
	case Null, Bool:
		if toml || v.Kind == Bool {
			v.Kind, v.Text = Bool, "true"
		}
	case Number:
		v.Text = rapid.SampledFrom([]string{"0", "-12", "1.10", "1e3", "0x1F"}).Draw(t, "number")
	case String:
		v.Text = anyText().Draw(t, "text")
	case List:
		for range rapid.IntRange(0, 3).Draw(t, "items") {
			v.Items = append(v.Items, drawValue(t, depth-1, toml))
		}
	case Map:
		for _, key := range rapid.SliceOfNDistinct(anyText(), 0, 3, rapid.ID).Draw(t, "keys") {
			v.Fields = append(v.Fields, Field{Key: key, Value: drawValue(t, depth-1, toml)})
		}
	}
	return v
}

func drawFile(t *rapid.T) (text string, toml bool) {
	delimiter, entries := "---\n", []string{": x # c\n", ":\n", ": 'é'\n\n", ": [a, \"b\"]  # c\n# d\n", ":\n  - a # c\n  # d\n  - 0\n", ":\n- a: 1\n  b: 2\n", ": |\n  x\n  ---\n", ": # c\n  a: 1\n", ": a\n  b\n"}
	if toml = rapid.Bool().Draw(t, "toml"); toml {
		delimiter, entries = "+++\n", []string{" = 1 # c\n", "='é'\n\n", " = [\n \"a\", # c\n]\n", ".a = 1\n", " = {a = \"\"\"\nx\"\"\"}\n"}
	}
	text = delimiter
	for i := range rapid.IntRange(1, 4).Draw(t, "keys") {
		text += fmt.Sprint("k", i, rapid.SampledFrom(entries).Draw(t, "entry"))
	}
	text += delimiter + "# T\n\n- [ ] é [a](b)\n" +
		joined(5, "\n", "1. [x] 🙂\n", "\t- [~] [c](<d e> 'f')\n", "> - []\n", "```\n", "<!--\n", "prose  \n", "---\n").Draw(t, "body")
	if rapid.Bool().Draw(t, "no final line end") {
		text = strings.TrimSuffix(text, "\n")
	}
	return withLineEnds(text, rapid.SliceOfN(rapid.SampledFrom([]string{"\n", "\r\n", "\r"}), 1, 3).Draw(t, "line ends")...), toml
}

func TestAnyEditKeepsOtherBytesAndReadsBack(t *testing.T) {
	for name, edit := range map[string]editCase{
		"set": setCase, "add": addCase, "delete": deleteCase, "replace": replaceCase,
		"tick": tickCase, "retarget": retargetCase, "append": appendCase,
	} {
		t.Run(name, rapid.MakeCheck(func(t *rapid.T) {
			text, toml := drawFile(t)
			encoding := rapid.SampledFrom(encodings).Draw(t, "encoding")
			d := Parse(encodeAs(encoding, text))
			if len(d.Problems) > 0 {
				t.Fatalf("%q: %v", text, d.Problems)
			}
			data, within, readsBack := edit(t, d, toml)
			got := Parse(data)
			before, after := text[:within.Start], text[within.End:]
			if rest, ok := strings.CutPrefix(got.Text, before); !ok || !strings.HasSuffix(rest, after) || string(data) != string(encodeAs(encoding, got.Text)) {
				t.Fatalf("bytes outside %v changed:\n%q\n%q", within, text, got.Text)
			}
			if len(got.Problems) > 0 || !readsBack(got) || d.Text != text {
				t.Fatalf("does not read back: %v\n%q\n%q", got.Problems, text, got.Text)
			}
		}))
	}
}

// editCase makes an edit, and says which bytes it may change and what must follow.
type editCase func(t *rapid.T, d *Document, toml bool) (data []byte, within Span, readsBack func(*Document) bool)

func succeeds(t *rapid.T) func([]byte, error) []byte {
	return func(data []byte, err error) []byte {
		if err != nil {
			t.Fatal(err)
		}
		return data
	}
}

func setCase(t *rapid.T, d *Document, toml bool) ([]byte, Span, func(*Document) bool) {
	f, v := rapid.SampledFrom(d.Front.Fields).Draw(t, "field"), drawValue(t, 2, toml)
	within := f.Lines
	if toml && f.Value.Span == f.KeySpan { // a dotted key is written anew, last
		within.End = d.front.content.End
	}
	return succeeds(t)(d.Set(f.Key, v)), within, func(got *Document) bool { return same(got.Front.Get(f.Key), v) }
}

func addCase(t *rapid.T, d *Document, toml bool) ([]byte, Span, func(*Document) bool) {
	key, v, end := anyText().Draw(t, "key"), drawValue(t, 2, toml), d.front.content.End
	if d.Front.Get(key) != nil {
		t.Skip("not a new key")
	}
	return succeeds(t)(d.Set(key, v)), Span{end, end}, func(got *Document) bool {
		last := got.Front.Fields[len(got.Front.Fields)-1]
		return last.Key == key && string(last.Value.JSON()) == string(v.JSON())
	}
}

func deleteCase(t *rapid.T, d *Document, _ bool) ([]byte, Span, func(*Document) bool) {
	f := rapid.SampledFrom(d.Front.Fields).Draw(t, "field")
	return succeeds(t)(d.Delete(f.Key)), f.Lines, func(got *Document) bool {
		return got.Front.Get(f.Key) == nil && len(got.Front.Fields) == len(d.Front.Fields)-1
	}
}

func scalarsOf(v *Value) (scalars []*Value) {
	if v.Kind < List {
		return []*Value{v}
	}
	for _, item := range v.Items {
		scalars = append(scalars, scalarsOf(item)...)
	}
	for _, f := range v.Fields {
		scalars = append(scalars, scalarsOf(f.Value)...)
	}
	return scalars
}

func replaceCase(t *rapid.T, d *Document, _ bool) ([]byte, Span, func(*Document) bool) {
	scalars := scalarsOf(d.Front)
	i, text := rapid.IntRange(0, len(scalars)-1).Draw(t, "scalar"), anyText().Draw(t, "text")
	return succeeds(t)(d.Replace(scalars[i], text)), scalars[i].Span, func(got *Document) bool { return scalarsOf(got.Front)[i].Text == text }
}

func tickCase(t *rapid.T, d *Document, _ bool) ([]byte, Span, func(*Document) bool) {
	i, ticked := rapid.IntRange(0, len(d.Boxes())-1).Draw(t, "box"), rapid.Bool().Draw(t, "ticked")
	b := d.Boxes()[i]
	return d.Tick(b, ticked), b.Mark, func(got *Document) bool { return got.Boxes()[i].Ticked == ticked && got.Boxes()[i].Text == b.Text }
}

func retargetCase(t *rapid.T, d *Document, _ bool) ([]byte, Span, func(*Document) bool) {
	i, dest := rapid.IntRange(0, len(d.Links())-1).Draw(t, "link"), anyText().Draw(t, "dest")
	l := d.Links()[i]
	return d.Retarget(l, dest), l.DestSpan, func(got *Document) bool { return got.Links()[i].Dest == dest }
}

func appendCase(t *rapid.T, d *Document, _ bool) ([]byte, Span, func(*Document) bool) {
	return d.Append("## Entry\n\n" + Escape(anyText().Draw(t, "text")) + "\n"), Span{len(d.Text), len(d.Text)}, func(got *Document) bool {
		return len(got.Items(func(line string) bool { return line == "Entry" })) == 1 && len(got.Boxes()) == len(d.Boxes())
	}
}
