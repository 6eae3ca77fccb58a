// Package words has the small pieces that messages are made of.
package words

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"

	"github.com/flow/flow/flow/phrase"
)

// List names a few things, and counts the rest.
func List(names []string) string {
	const most = 6
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// Plural counts a noun that takes an s.
func Plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// DidYouMean returns a hint that names what was meant, or otherwise if that is "".
func DidYouMean(meant string, otherwise phrase.Text) phrase.Text {
	if meant == "" {
		return otherwise
	}
	return phrase.Of("did you mean %q?", meant)
}

// Summary shortens text to one short line.
func Summary(text string) string {
	const most = 60
	line := []rune(strings.Join(strings.FieldsFunc(text[:min(len(text), 8*most)], unicode.IsSpace), " "))
	if len(line) > most {
		return string(line[:most]) + "…"
	}
	return string(line)
}

// RandomID returns n characters that are hard to misread, starting with a digit so that it is no word.
func RandomID(n int) string {
	const alphabet = "0123456789abcdefghjkmnpqrstvwxyz"
	id := make([]byte, n)
	_, _ = rand.Read(id) // it never fails
	for i, b := range id {
		id[i] = alphabet[b%32]
	}
	id[0] = alphabet[int(id[0])%10]
	return string(id)
}

// LineFeeds turns every line end into a line feed.
func LineFeeds(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// ShortSum returns eight characters that stand for text.
func ShortSum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:4])
}

// Slug makes text fit for the name of a file or branch: each run of other characters than letters, digits, _ and - becomes one hyphen.
func Slug(text string) string { return unfitForName().ReplaceAllString(text, "-") }

var unfitForName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[^\pL\pN_-]+`) })
