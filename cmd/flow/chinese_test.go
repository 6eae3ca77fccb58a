package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/flow/flow/cmd/flow/internal/templates"
)

const chineseFile = "internal/web/ui/src/i18n/engine.zh.json"

func TestEverySentenceThatThePageCanShowIsInChinese(t *testing.T) {
	t.Parallel()
	sentences, err := templates.Sentences()
	if err != nil {
		t.Fatal(err)
	}
	var chinese map[string]*string
	if data, err := os.ReadFile(chineseFile); err != nil {
		t.Fatal(err)
	} else if err := json.Unmarshal(data, &chinese); err != nil {
		t.Fatal(err)
	}
	for _, mistake := range mistakesInChinese(sentences, chinese) {
		t.Error(mistake)
	}
	if t.Failed() {
		t.Logf("Edit cmd/flow/%s. docs/page.md explains it, under Translating.", chineseFile)
	}
}

func TestMistakesInChineseAreFound(t *testing.T) {
	source := []templates.Template{{Text: "%s is done; see `{flow show %s}`"}, {Text: "%s: %s"}, {Text: "--format=%H %P"}}
	for _, c := range []struct{ template, chinese, want string }{
		{source[0].Text, "$1 已完成；见 $2", ""},
		{"%s is finished", "$1 已完成", "no Chinese"},
		{"%s is finished", "$1 已完成", "no longer"},
		{source[0].Text, "$1 已完成", "values"},
		{source[0].Text, "$1 已完成；见 $2 和 @3", "values"},
		{source[0].Text, "$1 is done; see $2", "not Chinese"},
	} {
		got := strings.Join(mistakesInChinese(source, map[string]*string{c.template: &c.chinese}), "; ")
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", c.chinese, got, c.want)
		}
	}
}

var (
	// valueInTemplate is the same as `hole` in the page's i18n/recognise.ts.
	valueInTemplate = regexp.MustCompile(`\{(?:flow |person: |-)[^}]*\}|%(?:\[\d\])?[.\d]*[a-z]`)
	valueInChinese  = regexp.MustCompile(`[$@*]([1-9])`)
	twoLetters      = regexp.MustCompile(`[A-Za-z]{2}`)
	// notProse matches flags, patterns, markup, lines of logs, routes, single words, and the text of files.
	notProse = regexp.MustCompile(`^(-|\^|\(\?|<|# |flow:|GET /|POST /)|^\S*$|\n|\w\|\w`)
	han      = regexp.MustCompile(`\p{Han}`)
)

// A nil translation is for text that never reaches the page, such as a commit's message.
func mistakesInChinese(sentences []templates.Template, chinese map[string]*string) (mistakes []string) {
	inSource := map[string]bool{}
	for _, s := range sentences {
		_, listed := chinese[s.Text]
		if !listed && !inSource[s.Text] && !notProse.MatchString(s.Text) && twoLetters.MatchString(valueInTemplate.ReplaceAllString(s.Text, " ")) {
			mistakes = append(mistakes, fmt.Sprintf("%s: this has no Chinese: %q", s.At, s.Text))
		}
		inSource[s.Text] = true
	}
	for _, template := range slices.Sorted(maps.Keys(chinese)) {
		if !inSource[template] {
			mistakes = append(mistakes, fmt.Sprintf("the engine no longer says this: %q", template))
		}
		text := chinese[template]
		if text == nil {
			continue
		}
		var used, want []string
		for _, match := range valueInChinese.FindAllStringSubmatch(*text, -1) {
			used = append(used, match[1])
		}
		for i := range valueInTemplate.FindAllString(template, -1) {
			want = append(want, strconv.Itoa(i+1))
		}
		if slices.Sort(used); !slices.Equal(used, want) {
			mistakes = append(mistakes, fmt.Sprintf("%q must use each of its %d values once: %s", template, len(want), *text))
		}
		if !han.MatchString(*text) && twoLetters.MatchString(*text) {
			mistakes = append(mistakes, fmt.Sprintf("the translation of %q is not Chinese: %s", template, *text))
		}
	}
	return mistakes
}
