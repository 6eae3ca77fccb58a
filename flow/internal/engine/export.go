package engine

import (
	"bytes"
	"context"
	"encoding/json"

	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/importer"
)

// Export returns the plan as JSON that Import reads back: in flow's own format ("flow" or ""),
// or as DeepSeek Flow's flow.json ("deepseek"). The notes say what the other tool will read differently.
func (e *Engine) Export(ctx context.Context, format string) (data json.RawMessage, notes []string, err error) {
	if format != "" && format != "flow" && format != "deepseek" {
		return nil, nil, fault.New(fault.Usage, fault.BadUsage, "use flow or deepseek", "there is no export format %q", format)
	}
	var file any
	err = e.view(ctx, func(tx *planTx) (err error) {
		switch err = tx.planErrors(); {
		case err != nil:
		case format == "deepseek":
			file, notes, err = importer.ExportDeepSeek(tx.plan, tx.read)
		default:
			file, err = importer.ExportOwn(tx.plan, tx.read)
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
		return nil, nil, fault.Wrap(err)
	}
	return out.Bytes(), notes, nil
}
