package secrets

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatLooksSecret(t *testing.T) {
	const key = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASC\n-----END KEY-----"
	dir := t.TempDir()
	for _, c := range []struct{ entry, text, want string }{
		{"ANTHROPIC_API_KEY=sk-abcdefgh", "a sk-abcdefgh b", "a *** b"},
		{"npm_config__authToken=abcdefgh", "abcdefgh", "***"},
		{"PGPASSWORD=a\"b<c>defg", `{"text":"a\"b<c>defg"}`, `{"text":"***"}`},
		{"DATABASE_URL=postgres://me:p%40ssword1@db/x", "p@ssword1 postgres://me:p%40ssword1@db/x", "*** postgres://me:***@db/x"},
		{"DEPLOY_KEY=" + key, key, "***"},
		{"DEPLOY_KEY=" + key, "> MIIEvQIBADANBgkqhkiG9w0BAQEFAASC\r\n", "> ***\r\n"},
		{"GIT_AUTHOR_NAME=somebody", "somebody", "somebody"},
		{"USE_TOKEN=true", "true", "true"},
		{"MAX_TOKENS=10000000", "10000000", "10000000"},
		{"SSH_AUTH_SOCK=" + dir, dir, dir},
	} {
		if got := In([]string{c.entry}).Mask(c.text); got != c.want {
			t.Errorf("with %q, %q becomes %q, want %q", c.entry, c.text, got, c.want)
		}
	}
}

func TestASecretIsMaskedWhereverTheWritesSplitIt(t *testing.T) {
	set := In([]string{"A_KEY=sk-12345", "B_KEY=sk-12345-longer", "C_KEY=token-of-s"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"sk-12345", "-longer", "token-of-s ", "sk-1", "s", "\n"})).Draw(t, "text"), "")
		stream, got := Stream{Set: set}, ""
		for rest := text; rest != ""; {
			n := rapid.IntRange(1, len(rest)).Draw(t, "write")
			got, rest = got+string(stream.Next([]byte(rest[:n]))), rest[n:]
		}
		if got += string(stream.Rest()); got != set.Mask(text) {
			t.Fatalf("got %q, want %q", got, set.Mask(text))
		}
	})
}

func TestOtherTextIsNotHeldBack(t *testing.T) {
	stream := Stream{Set: In([]string{"A_KEY=sk-12345"})}
	if got := string(stream.Next([]byte("Testing..."))); got != "Testing..." {
		t.Errorf("got %q", got)
	}
}
