package role

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// commandWord matches a word or a quoted string, with the > in front of it if it is written to.
	commandWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(>\s*)?(?:"([^"]*)"|'([^']*)'|((?:\\ |[^\s"'\x60;|&()<>=])+))`)
	})
	// folderVariable matches the start of a path such as $PWD/review.sh.
	folderVariable = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:\$\w+|\$\{\w+\}|\$\([^()]*\))("?)/`) })
)

// Words returns the words of a role's command that could be the path of a file that it runs or only reads. The shell may be sh or cmd.exe.
func Words(command string) []string {
	written := map[string]bool{}
	words := split(folderVariable().ReplaceAllString(command, "$1./"), written)
	return slices.DeleteFunc(words, func(word string) bool { return written[word] })
}

// split takes a quoted string both whole and word by word, since it may be a command itself.
func split(command string, written map[string]bool) (words []string) {
	for _, m := range commandWord().FindAllStringSubmatch(command, -1) {
		quoted := m[2] + m[3]
		word := quoted + strings.ReplaceAll(m[4], `\ `, " ")
		if m[1] != "" {
			written[word] = true
		} else if word != "" {
			words = append(append(words, word), split(quoted, written)...)
		}
	}
	return words
}
