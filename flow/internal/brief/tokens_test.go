package brief

import (
	"go/build"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tiktoken-go/tokenizer"
)

// None of these texts was used to fit the weights. With -v, this prints the figures of docs/tested.md.
func TestEstimateAgainstRealTokenizers(t *testing.T) {
	texts := map[string]string{
		"our English": "testdata/tasks.md", "our Chinese": "testdata/tasks-zh.md", "our JSON": "../../testdata/gate-cases.jsonl",
		"Go": filepath.Join(build.Default.GOROOT, "src/net/url/url.go"),
	}
	if samples := os.Getenv("FLOW_TEST_SAMPLES"); samples != "" {
		texts["English plan"], texts["English tasks"] = samples+"/macwise/*.md", samples+"/openspec/tasks.md"
		texts["Chinese tasks"], texts["JSON"] = samples+"/openspec-zh/tasks.md", samples+"/gate-cases.jsonl"
	}
	for name, glob := range texts {
		t.Run(name, func(t *testing.T) {
			paths, _ := filepath.Glob(glob)
			if paths == nil {
				t.Skip("that text is not here")
			}
			var all strings.Builder
			for _, path := range paths {
				data, err := os.ReadFile(path)
				if err != nil {
					t.Fatal(err)
				}
				all.Write(data)
			}
			for encoding, allowed := range map[tokenizer.Encoding]float64{tokenizer.O200kBase: 15, tokenizer.Cl100kBase: 25} {
				real := realTokens(t, encoding, all.String())
				off := 100 * float64(costOf(all.String()).tokens()-real) / float64(real)
				t.Logf("%s: %d tokens; the estimate is off by %+.1f%%, and bytes/4 by %+.1f%%", encoding, real, off, 100*float64(all.Len()/4-real)/float64(real))
				if math.Abs(off) > allowed {
					t.Errorf("that is more than %v%%", allowed)
				}
			}
		})
	}
}

func realTokens(t *testing.T, encoding tokenizer.Encoding, text string) int {
	t.Helper()
	codec, err := tokenizer.Get(encoding)
	if err != nil {
		t.Fatal(err)
	}
	n, err := codec.Count(text)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func TestChineseIsNotCountedAsEnglish(t *testing.T) {
	const text = "新来的代理对昨天的工作一无所知，所以每个决定都要写进进度文件。保存文章时立即建立索引，不要依赖定时任务；如果检查没有通过，这一步就不算完成。\n"
	if got, real := costOf(text).tokens(), realTokens(t, tokenizer.O200kBase, text); got < real*8/10 || got > real*12/10 {
		t.Errorf("estimated %d tokens for %d", got, real)
	}
}

func TestCostsOfLinesAddUp(t *testing.T) {
	lines := []string{"word\n", "\n", "  indented 123456\n", "> 中文。\n", "}\n", "\n", "CamelCase \n", "\xff\n"}
	var sum cost
	for _, line := range lines {
		sum += costOf(line)
	}
	if whole := costOf(strings.Join(lines, "")); whole != sum || sum == 0 {
		t.Errorf("the lines cost %d, and the whole %d", sum, whole)
	}
}
