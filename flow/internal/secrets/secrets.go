// Package secrets hides the values of secret-looking environment variables in what commands print.
package secrets

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	mask = "***"
	// A shorter value is too likely to be an ordinary word.
	shortestValue = 8
	// Likewise for one line of a value that has several, such as a private key.
	shortestLine = 20
)

// A Set is the texts to hide, longest first.
type Set [][]byte

// Own returns the secrets in this process's environment, which its commands inherit.
func Own() Set { return In(os.Environ()) }

// In returns the secrets among entries of the form NAME=VALUE.
func In(env []string) (set Set) {
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if value = strings.TrimSpace(value); looksSecret(name) && !isNumber(value) && !namesFile(value) {
			set = append(set, spellings(value)...)
		}
		if address, err := url.Parse(value); err == nil && address.User != nil {
			password, _ := address.User.Password()
			_, escaped, _ := strings.Cut(address.User.String(), ":")
			set = slices.Concat(set, spellings(password), spellings(escaped))
		}
	}
	slices.SortFunc(set, func(a, b []byte) int { return len(b) - len(a) })
	return set
}

func looksSecret(name string) bool {
	parts := strings.FieldsFunc(strings.ToUpper(name), func(c rune) bool { return !unicode.IsLetter(c) })
	return name != "PWD" && slices.ContainsFunc(parts, func(part string) bool {
		endsIn := func(word string) bool { return strings.HasSuffix(strings.TrimSuffix(part, "S"), word) }
		return slices.Contains([]string{"PASS", "PWD", "PAT", "AUTH", "DSN"}, part) ||
			slices.ContainsFunc([]string{"KEY", "TOKEN", "SECRET", "PASSWORD", "PASSWD", "PASSPHRASE", "CREDENTIAL", "COOKIE", "WEBHOOK", "AUTHORIZATION"}, endsIn)
	})
}

// isNumber is for a setting such as MAX_TOKENS.
func isNumber(value string) bool { return len(value) < 12 && strings.Trim(value, "0123456789") == "" }

// namesFile is for a variable such as SSH_AUTH_SOCK, which only says where a secret is.
func namesFile(value string) bool {
	if !filepath.IsAbs(value) {
		return false
	}
	_, err := os.Stat(value)
	return err == nil
}

// spellings returns a value as it is, line by line, and as it is inside a JSON string, which is how agents print it.
func spellings(value string) (set Set) {
	if len(value) < shortestValue {
		return nil
	}
	texts := []string{value}
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= shortestLine && line != value {
			texts = append(texts, line)
		}
	}
	for _, text := range texts {
		set = append(set, []byte(text))
		for _, escapeHTML := range []bool{false, true} {
			var quoted bytes.Buffer
			encoder := json.NewEncoder(&quoted)
			encoder.SetEscapeHTML(escapeHTML)
			_ = encoder.Encode(text) // a string always can be
			set = append(set, quoted.Bytes()[1:quoted.Len()-len("\"\n")])
		}
	}
	return slices.CompactFunc(set, bytes.Equal)
}

// Mask returns text with each secret replaced by three stars.
func (s Set) Mask(text string) string { return string(s.mask([]byte(text))) }

func (s Set) mask(data []byte) []byte {
	for _, secret := range s {
		if bytes.Contains(data, secret) {
			data = bytes.ReplaceAll(data, secret, []byte(mask))
		}
	}
	return data
}

// A Stream masks text that comes in pieces, of which any two may share a secret.
type Stream struct {
	Set  Set
	held []byte
}

// Next returns what can be shown now. It holds back only an end that may prove to be the start of a secret.
func (s *Stream) Next(piece []byte) []byte {
	if len(s.held) > 0 {
		piece = append(s.held, piece...)
	}
	cut := len(piece)
	// The first pass finds what is unfinished, and the second a whole secret that overlaps that.
	for range 2 {
		for _, secret := range s.Set {
			cut = startAcross(piece, cut, secret)
		}
	}
	s.held = slices.Clone(piece[cut:])
	return s.Set.mask(piece[:cut])
}

// startAcross returns where a secret starts, or may start, that would be split by cutting data there. If none does, it returns cut.
func startAcross(data []byte, cut int, secret []byte) int {
	for at := max(cut-len(secret)+1, 0); at < cut; at++ {
		if bytes.HasPrefix(secret, data[at:min(at+len(secret), len(data))]) {
			return at
		}
	}
	return cut
}

// Rest returns what was held back, once the text has ended.
func (s *Stream) Rest() []byte { return s.Set.mask(s.held) }
