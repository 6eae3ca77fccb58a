package markdown

import (
	"errors"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// maxExpansion bounds what aliases may add. A value counts as its text plus valueCost bytes.
const (
	maxExpansion = 4 << 20
	valueCost    = 16
)

var errSecondDocument = errors.New("a second document")

// decodeYAML returns the root node of src, or nil if src holds none. Lines are
// numbered from 2, because yaml leaves the line out of an error on its first.
func decodeYAML(src string) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(strings.NewReader("\n" + src))
	var document yaml.Node
	err := decoder.Decode(&document)
	if err == nil {
		// Decode silently stops at the end of the first document.
		if err = decoder.Decode(new(yaml.Node)); err == nil {
			return nil, errSecondDocument
		}
	}
	switch {
	case errors.Is(err, io.EOF) && len(document.Content) == 0:
		return nil, nil
	case errors.Is(err, io.EOF):
		return document.Content[0], nil
	case strings.Contains(src, "\n--- "), strings.Contains(src, "\r--- "):
		return nil, errSecondDocument
	}
	return nil, err
}

// readYAML reads text from an offset to its end. Front matter must be a map.
func readYAML(text string, from int, isFront bool) (*Value, []Problem) {
	root, err := decodeYAML(text[from:])
	switch {
	case err != nil:
		return nil, explainYAML(text, from, err, isFront)
	case root == nil && isFront:
		return &Value{Kind: Map}, nil
	case root == nil:
		return &Value{}, nil
	}
	r := yamlReader{cursor: cursor{text: text, from: from}}
	if isFront && root.Kind != yaml.MappingNode {
		return nil, []Problem{explainLine(text, r.offset(root), "")}
	}
	v, _ := r.value(root, 0)
	return v, r.problems
}

// yamlReader turns yaml's nodes into Values.
type yamlReader struct {
	cursor
	anchors  map[*yaml.Node]anchored
	size     int // of what has been read, with aliases expanded
	added    int // the part of size that came from aliases
	problems []Problem
	refused  bool
}

type anchored struct {
	value        *Value
	size, height int
}

func (r *yamlReader) refuse(p Problem) {
	if !r.refused {
		r.problems, r.refused = append(r.problems, p), true
	}
}

// value converts a node that has depth lists and maps around it, and also
// returns how deep they nest within it.
func (r *yamlReader) value(n *yaml.Node, depth int) (v *Value, height int) {
	start, tag := r.contentStart(n)
	v = &Value{Span: Span{start, start}}
	if tag.End > tag.Start && !strings.HasPrefix(tag.of(r.text), "!!") {
		// yaml would drop the "!" of a command such as "! grep x", and so reverse it.
		r.problems = append(r.problems, Problem{BadFrontMatter, tag, `YAML reads a value that starts with "!" as a tag`, quoteHint})
	}
	before := r.size
	r.size += valueCost + len(n.Value)
	switch {
	case n.Kind == yaml.AliasNode:
		return r.alias(n, Span{start, start + 1 + len(n.Value)}, depth)
	case n.Kind == yaml.ScalarNode:
		v.Kind, v.Text, v.Span.End = tagKind(n.ShortTag()), n.Value, scalarEnd(r.text, start, n)
		if n.Style == 0 {
			v.Kind = plainKind(n.Value)
		}
	case depth == maxDepth:
		r.refuse(tooDeep(start))
	default:
		height = r.collection(v, n, depth)
	}
	if n.Anchor != "" {
		if r.anchors == nil {
			r.anchors = map[*yaml.Node]anchored{}
		}
		r.anchors[n] = anchored{v, r.size - before, height}
	}
	return v, height
}

func (r *yamlReader) alias(n *yaml.Node, span Span, depth int) (*Value, int) {
	target, ok := r.anchors[n.Alias]
	r.size += target.size
	r.added += target.size
	switch {
	case r.refused:
	case !ok:
		r.refuse(Problem{BadFrontMatter, span, "the alias is inside the value that it stands for", "write the value out"})
	case r.added > maxExpansion:
		r.refuse(Problem{TooLarge, span, "the aliases expand to more than 4 MiB", "use fewer aliases"})
	case depth+target.height > maxDepth:
		r.refuse(tooDeep(span.Start))
	default:
		v := *target.value
		v.Span = span
		return &v, target.height
	}
	return &Value{Span: span}, 0
}

func (r *yamlReader) collection(v *Value, n *yaml.Node, depth int) (height int) {
	children := make([]*Value, len(n.Content))
	for i, node := range n.Content {
		child, h := r.value(node, depth+1)
		children[i], height = child, max(height, h)
		v.Span.End = max(v.Span.End, child.Span.End)
	}
	if c := byteAt(r.text, v.Span.Start); n.Style&yaml.FlowStyle != 0 && (c == '[' || c == '{') {
		v.Span.End = closingBracket(r.text, max(v.Span.End, v.Span.Start+1))
	}
	if n.Kind == yaml.MappingNode {
		v.Kind = Map
		r.fields(v, n, children, depth == 0)
	} else if v.Kind = List; len(children) > 0 {
		v.Items = children
	}
	return height + 1
}

func (r *yamlReader) fields(v *Value, n *yaml.Node, children []*Value, top bool) {
	seen := make(map[string]bool, len(children)/2)
	var merged *Value
	var lines Span
	for i := 0; i < len(children); i += 2 {
		key, value := children[i], children[i+1]
		if key.Kind >= List {
			r.problems = append(r.problems, Problem{BadFrontMatter, key.Span, "a list or map stands where a key should", "if the braces or brackets are part of the text, " + quoteHint})
			continue
		}
		if seen[key.Text] && len(r.problems) < maxProblems {
			r.problems = append(r.problems, repeatedKey(key.Text, key.Span))
		}
		seen[key.Text] = true
		if n.Content[i].Style == 0 && len(r.problems) < maxErrors && isMistypedKey(key.Text, top) {
			r.problems = append(r.problems, explainLine(r.text, key.Span.Start, ""))
		}
		if n.Content[i].ShortTag() == "!!merge" {
			merged = value
			continue
		}
		// A map in braces may have many keys on one line.
		if top && key.Span.Start >= lines.End {
			lines.Start = lineStart(r.text, key.Span.Start)
		}
		if end := max(key.Span.End, value.Span.End); top && end >= lines.End {
			lines.End = nextLine(r.text, end)
		}
		v.Fields = append(v.Fields, Field{key.Text, key.Span, lines, value})
	}
	if merged != nil && !r.refused {
		r.merge(v, merged, seen)
	}
}

// isMistypedKey finds typing mistakes that yaml accepts as part of an unquoted key:
// indenting with non-breaking spaces, and "check:echo a: b".
func isMistypedKey(key string, top bool) bool {
	return strings.TrimSpace(key) != key || top && strings.Contains(key, " ") && keyChanceOf(key) == surelyKey
}

// merge adds the keys of a "<<" value that v does not have yet.
func (r *yamlReader) merge(v, from *Value, seen map[string]bool) {
	sources := []*Value{from}
	if from.Kind == List {
		sources = from.Items
	}
	for _, source := range sources {
		if source.Kind != Map {
			r.refuse(Problem{BadFrontMatter, from.Span, `"<<" merges maps, and this is not one`, "give it a map, or an alias of one"})
		}
		for _, f := range source.Fields {
			if !seen[f.Key] {
				seen[f.Key] = true
				v.Fields = append(v.Fields, f)
			}
		}
	}
}
