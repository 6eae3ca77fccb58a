package web

import (
	"bytes"
	"regexp"
	"sync"
)

// onlyInertTags is the second fence around rendered Markdown. Unlike a sanitiser it parses and repairs nothing: every "<"
// must start one of the tags that render writes, spelled exactly so, which leaves a browser no other way to read the page.
func onlyInertTags(page []byte) bool {
	return !bytes.ContainsRune(inertTag().ReplaceAll(page, nil), '<')
}

var inertTag = sync.OnceValue(func() *regexp.Regexp {
	const (
		plain = `</?(?:h[1-6]|p|br|hr|blockquote|pre|code|em|strong|del|ul|ol|li|table|thead|tbody|tr|th|td)>`
		cell  = `<t[hd] align="(?:left|center|right)">`
		list  = `<ol start="[0-9]+">`
		box   = `<input (?:checked="" )?disabled="" type="checkbox">`
		// An address holds no space, and no entity that could spell a colon. A colon may only end a known scheme, or follow / ? or #.
		noColon = `(?:[^\x00-\x20"<>&:]|&amp;|&#39;)*`
		rest    = `(?:[^\x00-\x20"<>&]|&amp;|&#39;)*`
		address = `(?i:https?|mailto):` + rest + `|` + noColon + `(?:[/?#]` + rest + `)?`
		anchor  = `<a href="(?:` + address + `)"(?:` + newTab + `)?>|</a>`
	)
	return regexp.MustCompile(plain + "|" + cell + "|" + list + "|" + box + "|" + anchor)
})
