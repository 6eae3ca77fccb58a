package flow

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/flow/flow/flow/internal/importer"
)

// Export returns the plan as JSON that Import reads back: in flow's own format ("flow" or ""),
// or as DeepSeek Flow's flow.json ("deepseek"). The notes say what the other tool will read differently.
func (e *Engine) Export(ctx context.Context, format string) (data json.RawMessage, notes []string, err error) {
	if format != "" && format != "flow" && format != "deepseek" {
		return nil, nil, refuse(Usage, "usage", "use flow or deepseek", "there is no export format %q", format)
	}
	var file any
	err = e.peek(ctx, func(s *scene) (err error) {
		switch err = s.planErrors(); {
		case err != nil:
		case format == "deepseek":
			file, notes, err = importer.ExportDeepSeek(s.plan, s.read)
		default:
			file, err = importer.ExportOwn(s.plan, s.read)
		}
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(file); err != nil {
		return nil, nil, typed(err)
	}
	return out.Bytes(), notes, nil
}
