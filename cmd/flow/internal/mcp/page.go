package mcp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/flow/flow/flow"
)

const (
	// maxResult bounds a result's JSON, below the size at which clients cut it themselves.
	maxResult = 24_000
	// maxBrief is larger, so that a brief within the default budget mostly comes in one page.
	// Gemini CLI cuts a result at 40,000 characters, and Codex at about as many bytes.
	maxBrief = 36_000
	// reserve is room for names and for the account of what was left out.
	reserve = 3_000
	// short is the size up to which a field, such as the revision, is repeated on every page.
	short = 400
)

// fields are a result's JSON by name.
type fields map[string]json.RawMessage

// A rest tells of a list or a text that goes on. It counts a list's items and a text's bytes.
type rest struct {
	Field  string `json:"field"`
	Given  int    `json:"given"`
	Total  int    `json:"total"`
	Cursor string `json:"cursor,omitempty"`
}

// A cursor is a place in one field. In a text it holds a checksum, so that pages of two versions are never joined.
type cursor struct {
	field string
	from  int
	sum   string
}

func parseCursor(text string) (cursor, error) {
	if parts := strings.Split(text, ":"); len(parts) == 3 {
		if from, err := strconv.Atoi(parts[1]); err == nil && from >= 0 {
			return cursor{parts[0], from, parts[2]}, nil
		}
	}
	return cursor{}, badCursor()
}

func badCursor() error {
	return usage(`repeat the same call with a cursor from its "more", or leave the cursor out`, "this is not a cursor into this result")
}

// seek drops all that the page at the cursor does not need.
func (f fields) seek(text string) (cursor, error) {
	at, err := parseCursor(text)
	if value := f[at.field]; err != nil || value == nil || value[0] != '"' && value[0] != '[' {
		return at, badCursor()
	}
	if at.sum != sumOf(f[at.field]) {
		return at, flow.NewError(flow.Conflict, "stale", "read it again from the start, with no cursor", "the %s has changed since the page before", at.field)
	}
	maps.DeleteFunc(f, func(name string, value json.RawMessage) bool {
		return name != at.field && name != "error" && len(value) > short
	})
	return at, nil
}

// sumOf leaves lists out: on a busy plan some step changes between any two pages.
func sumOf(value json.RawMessage) string {
	if value[0] != '"' {
		return ""
	}
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(value))
}

// fit shares the room among the fields, smallest first, so that only the long ones are cut. It adds "more" for
// lists and texts that go on, with cursors if the call can be repeated, and "clipped" for those cut further inside.
func (f fields) fit(limit int, at cursor, repeatable bool) {
	names := slices.SortedFunc(maps.Keys(f), func(a, b string) int { return cmp.Or(len(f[a])-len(f[b]), cmp.Compare(a, b)) })
	var more []rest
	var clipped []string
	room := limit - reserve
	for i, name := range names {
		if share := room / (len(names) - i); len(f[name]) > share || name == at.field {
			from, sum := 0, sumOf(f[name])
			if name == at.field {
				from, share = at.from, max(share, room/2)
			}
			part := cut(f[name], from, share)
			if f[name] = part.json; part.clipped {
				clipped = append(clipped, name)
			}
			if part.end < part.total {
				r := rest{Field: name, Given: part.end, Total: part.total}
				if repeatable {
					r.Cursor = fmt.Sprintf("%s:%d:%s", name, part.end, sum)
				}
				more = append(more, r)
			}
		}
		room -= len(f[name])
	}
	if more != nil {
		f["more"] = encode(more)
	}
	if clipped != nil {
		f["clipped"] = encode(clipped)
	}
}

// A part is as much of a value as fits.
type part struct {
	json       json.RawMessage
	end, total int
	clipped    bool
}

func cut(value json.RawMessage, from, room int) part {
	var text string
	var items []json.RawMessage
	switch {
	case value[0] == '"' && json.Unmarshal(value, &text) == nil:
		from = min(from, len(text))
		page := cutText(text[from:], room)
		for size := len(encode(page)); size > room && page != ""; size = len(encode(page)) {
			page = cutText(page, len(page)*room/size-1)
		}
		if line := strings.LastIndexByte(page, '\n') + 1; from+len(page) < len(text) && line > len(page)/2 {
			page = page[:line]
		}
		return part{json: encode(page), end: from + len(page), total: len(text)}
	case value[0] == '[' && json.Unmarshal(value, &items) == nil:
		from = min(from, len(items))
		end := from
		for left := room - 2; end < len(items) && len(items[end]) < left; end++ {
			left -= len(items[end]) + 1
		}
		if end == from && from < len(items) {
			return part{encode([]json.RawMessage{clip(items[from], room-2)}), from + 1, len(items), true}
		}
		return part{json: encode(items[from:end]), end: end, total: len(items)}
	}
	return part{json: clip(value, room), clipped: true}
}

// clip shortens the texts and lists inside a value until it fits.
func clip(value json.RawMessage, room int) json.RawMessage {
	var tree any
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	_ = decoder.Decode(&tree) // it was encoded a moment ago
	for most := room; len(value) > room; most /= 2 {
		if most == 0 {
			return []byte("null")
		}
		value = encode(shorten(tree, most))
	}
	return value
}

func shorten(tree any, most int) any {
	switch value := tree.(type) {
	case string:
		if len(value) > most {
			return cutText(value, most) + "…"
		}
	case []any:
		items := []any{}
		for _, item := range value[:min(len(value), most/16+1)] {
			items = append(items, shorten(item, most))
		}
		return items
	case map[string]any:
		object := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(value))[:min(len(value), most/16+32)] {
			object[cutText(name, max(most, 32))] = shorten(value[name], most)
		}
		return object
	}
	return tree
}

// cutText returns at most so many bytes, and whole characters.
func cutText(text string, most int) string {
	if len(text) <= most {
		return text
	}
	for most > 0 && !utf8.RuneStart(text[most]) {
		most--
	}
	return text[:max(most, 0)]
}

// encode is for values that are known to have a JSON form.
func encode(value any) json.RawMessage {
	var b bytes.Buffer
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n"))
}
