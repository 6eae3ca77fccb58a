package engine

import (
	"os"

	"github.com/flow/flow/flow/internal/importer"
)

// FindSources returns the task lists that other tools or people keep in a project's folder, as paths from it.
// It goes by names, so it is cheap, and a file that it lists may turn out to hold no task.
func FindSources(dir string) []string {
	return importer.Find(os.DirFS(dir))
}
