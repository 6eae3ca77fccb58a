package markdown

import (
	"bytes"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"pgregory.net/rapid"
)

func addFiles(add func(string)) {
	for _, s := range []string{
		"---\na: &x [1, {b: 'c'}] # d\nb: *x\nc: |+\n  e\n\nd:\n- f\n-\n? g\n---\n# T\n- [ ] a\n\t1. [b](<c> \"d\")\n",
		"---\r\n{a: 1, \"b\":[x: y], c}\r\n...\r\nT\r\n===\r\n> - [x] [a]\r\n\r\n[a]: b\r\n",
		"+++\na = [1, {b = 'c'}]\nd.e = \"\"\"f\"\"\"\n[[g]]\nh = 1979-05-27\n+++\n| a | b |\n|-|-|\n| [c](d) |\n ```\n<!--",
		"---\na: !!str 1\n<<: {b: 2}\n---\n<pre>\n</pre>\n~~~\n",
		"---\na: `b`\nc：d\n\te: 'f\n---\n<<<<<<< a\n",
		"\xff\xfe#\x00 \x00a\x00",
	} {
		add(s)
	}
}

// checkDocument holds every reading method to what is true of any file.
func checkDocument(t *testing.T, d *Document) {
	inside := func(spans ...Span) {
		for _, s := range spans {
			if s != d.clamp(s) {
				t.Fatalf("span %v is outside %q", s, d.Text)
			}
		}
	}
	for _, p := range d.Problems {
		inside(p.Span)
	}
	if d.Front != nil {
		if !json.Valid(d.Front.JSON()) {
			t.Fatalf("not JSON: %s", d.Front.JSON())
		}
		for _, f := range d.Front.Fields {
			inside(f.KeySpan, f.Lines, f.Value.Span)
		}
		for _, v := range scalarsOf(d.Front) {
			inside(v.Span)
		}
	}
	_, title := d.Title()
	inside(title, Span{d.Body, d.Body})
	for _, b := range d.Boxes() {
		inside(b.Span, b.Mark)
	}
	for _, item := range d.Items(func(string) bool { return true }) {
		if inside(item.Span); !item.Span.holds(item.Head) {
			t.Fatalf("%v is outside its item", item)
		}
	}
	for _, l := range d.Links() {
		if inside(l.Span, l.DestSpan, l.Text); len(Decode(d.Unlink(l))) >= len(d.Text) {
			t.Fatalf("Unlink left %v", l)
		}
	}
	if o := d.blocks(); len(o.blocks) > 0 && o.missingCloser != d.missingCloser() {
		t.Fatalf("the parser would close with %q, Append with %q", o.missingCloser, d.missingCloser())
	} else if o.overLimit != nil && !slices.Contains(d.Problems, *o.overLimit) {
		t.Fatalf("unreported: %v", o.overLimit)
	}
}

func FuzzParse(f *testing.F) {
	addFiles(func(s string) { f.Add([]byte(s)) })
	f.Fuzz(func(t *testing.T, data []byte) {
		d := Parse(data)
		checkDocument(t, d)
		if got := d.Splice(Span{}, ""); !bytes.Equal(got, data) {
			t.Fatalf("an empty edit gave %q", got)
		}
	})
}

func FuzzEdit(f *testing.F) {
	addFiles(func(s string) { f.Add(s, "a", "[f, {k: 1}]"); f.Add(s, "d", "x") })
	f.Fuzz(func(t *testing.T, file, key, value string) {
		d := parse(file)
		check := func(data []byte, err error, ok func(*Value) bool) {
			if got := Parse(data); err == nil && (got.Text[got.Body:] != d.Text[d.Body:] || !ok(got.Front)) {
				t.Fatalf("wrote %q", data)
			}
		}
		if v, err := ParseValue(value); err == nil {
			data, err := d.Set(key, v)
			check(data, err, func(front *Value) bool { return same(front.Get(key), v) })
		}
		data, err := d.Delete(key)
		check(data, err, func(front *Value) bool { return front.Get(key) == nil })
		if d.Front == nil {
			return
		}
		for i, scalar := range scalarsOf(d.Front) {
			if i < 8 {
				data, err := d.Replace(scalar, value)
				check(data, err, func(front *Value) bool {
					return slices.ContainsFunc(scalarsOf(front), func(v *Value) bool { return v.Text == value })
				})
			}
		}
	})
}

func FuzzFlatYAMLEqualsYAML(f *testing.F) {
	f.Add("needs: [a, 01, 'b c',]\r\n\r\ncheck: go test ./... a:b c#d\nloop: {to: é, max: 3}\nx: \"y\" \nz: ~")
	f.Add("a: x # c\n\n# d\nb:\n  - y\n  - {k: 1} # e\nc:\n- [z]\nd: {e: [f, {g: 1}], h: {}}")
	f.Fuzz(func(t *testing.T, front string) {
		checkFlat(t, front+"\n")
	})
}

func TestFlatYAMLEqualsYAML(t *testing.T) {
	value := joined(4, "a", "01", "é", " ", "[", "]", "[b]", "{c: d}", ",", ":", " # e", "#", "'", `"f"`, "-", "~", "<<", "?", "\u00a0")
	start := rapid.SampledFrom([]string{"a: ", "b:", "c:\n- ", "d:\n  - ", "null: ", "- ", "  - ", "", " "})
	rapid.Check(t, func(t *rapid.T) {
		front := ""
		for range rapid.IntRange(1, 3).Draw(t, "lines") {
			front += start.Draw(t, "start") + value.Draw(t, "value") + "\n"
		}
		checkFlat(t, front)
	})
}

func checkFlat(t rapid.TB, front string) {
	if got := readFlatYAML(front, 0); got != nil {
		want, problems := readYAML(front, 0, true)
		if len(problems) > 0 || !reflect.DeepEqual(got.Fields, want.Fields) {
			t.Fatalf("%q: got %s %v, want %s %v", front, got.JSON(), got.Fields, want.JSON(), problems)
		}
	}
}

func FuzzJSONReadsExactly(f *testing.F) {
	f.Add(`{"a": [1.0, -0, 1E+400, "\ud83d\ude42\u2028\/", null], "": {"<<": true}}`)
	f.Fuzz(func(t *testing.T, s string) {
		read := func(s string) (v any, err error) {
			decoder := json.NewDecoder(strings.NewReader(s))
			decoder.UseNumber()
			err = decoder.Decode(&v)
			return v, err
		}
		v, err := ParseValue(s)
		if !json.Valid([]byte(s)) || strings.Count(s, "[")+strings.Count(s, "{") >= maxDepth {
			return
		}
		if err != nil {
			t.Fatal(err)
		}
		data, err := parse("").Set("output", v)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := read(s)
		if got, err := read(string(Parse(data).Front.Get("output").JSON())); err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("wrote %q, which reads as %v, %v", data, got, err)
		}
	})
}

func FuzzEscape(f *testing.F) {
	for _, s := range []string{"# a #", " 1. `b` \\\n", "- [x] <a@b.c> &amp; *c* _d_ ~~e~~", "---", "| a |", "<<<<<<< a"} {
		f.Add(s)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if strings.Contains(s, "\x00") || !utf8.ValidString(s) {
			return
		}
		escaped := Escape(s)
		if title, _ := parse("# " + escaped).Title(); title != s {
			t.Fatalf("%q reads as %q", escaped, title)
		}
		d := parse("a\n" + escaped + "\n\n" + escaped)
		if len(d.Problems) > 0 || len(d.Items(func(string) bool { return true })) > 0 {
			t.Fatalf("%q opens something", escaped)
		}
		for _, n := range goldmarkNodes(d.Text) {
			if k := n.Kind(); k != ast.KindDocument && k != ast.KindParagraph && k != ast.KindText {
				t.Fatalf("%q holds a %v", escaped, k)
			}
		}
	})
}

func goldmarkNodes(source string) (nodes []ast.Node) {
	var visit func(ast.Node)
	visit = func(n ast.Node) {
		nodes = append(nodes, n)
		for c := n.FirstChild(); c != nil && n.Kind() != ast.KindImage; c = c.NextSibling() {
			visit(c)
		}
	}
	visit(goldmark.DefaultParser().Parse(text.NewReader([]byte(source))))
	return nodes
}

func TestLinksAgreeWithGoldmark(t *testing.T) {
	pieces := joined(14, "[", "]", "![", "a ", "[a](b)", "](c)", "](<d e> 'f')", `](g\)(h) "i")`, "[r]", "[]", "\n\n[r]: s\n\n", "`", "``", `\`, "*", " <!-- ", " -->",
		" <b c='](x)'>", " <ab:[c](d)>", "\n", "\n\n", "\n- ", "\n> ", "\n1. ", "\n# ", "\n\t", "\n```\n")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.ReplaceAll("x"+pieces.Draw(t, "source"), " <", " x<") // no HTML blocks
		var got, want []string
		for _, l := range parse(source).Links() {
			got = append(got, l.Dest)
		}
		for _, n := range goldmarkNodes(source) {
			if l, ok := n.(*ast.Link); ok {
				want = append(want, readDest(string(l.Destination)))
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("%q: got %q, want %q", source, got, want)
		}
	})
}
