package panel

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"strings"

	"github.com/flow/flow/flow/internal/secrets"
)

const (
	// Agents find their instructions and settings by name, each by other names, so no file of the copy keeps its own.
	copySuffix = ".copy"
	// maxCopy is the most that is copied. The smallest files come first.
	maxCopy = 64 << 20

	copyDescribed = "your working folder: left-out.diff has the diff of each file that is not shown, and project/ has the text files of the project with this change, " +
		"each with " + copySuffix + " after its name, apart from any that not-copied.txt lists"
)

// copyTo writes what copyDescribed says.
func (c Code) copyTo(ctx context.Context, folder string) error {
	entries, err := c.Repo.Tree(ctx, c.Tree, "")
	if err != nil {
		return err
	}
	var paths []string
	for _, e := range entries {
		paths = append(paths, e.Path)
	}
	files, notCopied, err := c.Repo.TextFiles(ctx, c.Tree, paths, nil, maxCopy)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	hidden := secrets.Own()
	write := func(name, text string) error {
		return errors.Join(root.MkdirAll(path.Dir(name), 0o700), root.WriteFile(name, []byte(hidden.Mask(text)), 0o600))
	}
	for _, f := range files {
		// With the suffix, a name can be too long, or be that of a folder.
		if !fs.ValidPath(f.Path) || write("project/"+f.Path+copySuffix, string(f.Data)) != nil {
			notCopied = append(notCopied, f.Path)
		}
	}
	var diff strings.Builder
	for _, p := range c.Change.LeftOut {
		diff.WriteString(p.text)
	}
	return errors.Join(write("left-out.diff", diff.String()), write("not-copied.txt", strings.Join(notCopied, "\n")))
}
