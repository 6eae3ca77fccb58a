import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut } from "../src/canvas/layout";
import { movedCaret } from "../src/panel/caret";
import { differing, parseDiff } from "../src/review/parseDiff";
import { spelled } from "../src/review/spelled";

test("no two steps overlap, and without a cycle every edge points down", () => {
  let seed = 7;
  const random = (below: number) => (seed = (seed * 48271) % 2147483647) % below;
  for (const size of [1, 2, 5, 12, 30, 150, 600]) {
    for (const cyclic of [false, true]) {
      const nodes = Array.from({ length: size }, () => (random(3) ? { width: 212, height: 66 } : { width: 184, height: 46 }));
      const pairs = nodes.map(() => ({
        from: random(size),
        to: random(size),
        label: random(2) ? { width: 60, height: 20 } : { width: 0, height: 0 },
      }));
      const links = pairs.filter(({ from, to }) => cyclic || from < to);
      const { boxes } = layOut({ nodes, links });
      boxes.forEach((a, i) => {
        const apart = boxes
          .slice(0, i)
          .every((b) => a.x >= b.x + b.width || b.x >= a.x + a.width || a.y >= b.y + b.height || b.y >= a.y + a.height);
        assert.ok(apart && Number.isFinite(a.x + a.y), `step ${i} of ${size}`);
      });
      assert.equal(boxes.length, size);
      assert.ok(cyclic || links.every(({ from, to }) => (boxes[from]?.y ?? NaN) < (boxes[to]?.y ?? NaN)));
    }
  }
});

test("a diff is paired line by line, whatever its lines and names look like", () => {
  const name = String.raw`steps/\346\220\234 %/STEP.md`;
  const lines = [
    `diff --git "a/${name}" "b/${name}"`,
    "--- a",
    "+++ b",
    "@@ -4,3 +4,2 @@",
    " diff --git a/x b/x",
    "----",
    "--- x",
    "+++ y",
    "\\ No newline at end of file",
  ];
  const rows = [
    { left: { number: 4, text: "diff --git a/x b/x" }, right: { number: 4, text: "diff --git a/x b/x" }, same: true },
    { left: { number: 5, text: "---" }, right: { number: 5, text: "++ y" } },
    { left: { number: 6, text: "-- x" } },
  ];
  assert.deepEqual(parseDiff(lines.join("\n")), [{ path: "steps/搜 %/STEP.md", change: "changed", rows }]);
  assert.deepEqual(differing("a 😀 tests b", "a 😁 test b"), ["a ", "😀 tests", " b"]);
});

test("every kind of invisible character is spelled out, and an emoji is left whole", () => {
  for (const code of ["000D", "034F", "200B", "200D", "202E", "3164", "FE00", "FE0F", "E0041", "E0100"])
    assert.equal(spelled(`a${String.fromCodePoint(parseInt(code, 16))}b`), `a<U+${code}>b`);
  const plain = "\t中文 ❤️ 👩🏽‍💻 🏳️‍🌈\r";
  assert.equal(spelled(plain), plain);
  assert.equal(spelled("❤\ufe0f\ufe0f\u{e0100}"), "❤\ufe0f<U+FE0F><U+E0100>");
});

test("the caret stays in its line when lines change above and below it", () => {
  const at = (before: string, after: string) => movedCaret(before.replace("|", ""), after.replace("|", ""), before.indexOf("|"));
  for (const [before, after] of [
    ["a\nb|c\nd", "a\nb|c\ne"],
    ["a\nb|c\nd", "x\ny\nb|c\nd"],
    ["a\nb|c\nd", "x\ny\nb|c\ne"],
    ["a\n\nb\n|\nc\nd", "x\ny\n\nb\n|\nc\ne"],
    ["a\nb\nword|\nc\nd", "x\nb\nany word|\nc\ne"],
  ] as const)
    assert.equal(at(before, after), after.indexOf("|"));
});
