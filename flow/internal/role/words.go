package role

import (
	"regexp"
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

// Words returns the words of a role's command that could be the path of a file that it reads or runs.
// A quoted string counts whole and word by word, since it may be a command itself. The shell may be sh or cmd.exe.
func Words(command string) (words []string) {
	for _, m := range commandWord().FindAllStringSubmatch(folderVariable().ReplaceAllString(command, "$1./"), -1) {
		switch quoted := m[2] + m[3]; {
		case m[1] != "":
		case quoted != "":
			words = append(append(words, quoted), Words(quoted)...)
		case m[4] != "":
			words = append(words, strings.ReplaceAll(m[4], `\ `, " "))
		}
	}
	return words
}
