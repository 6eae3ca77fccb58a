import assert from "node:assert/strict";
import { test } from "node:test";
import { commandMark, recognise, templates, word } from "../src/i18n/wording";

function inChinese(text: string) {
  const sentence = recognise(text);
  return sentence ? word(sentence, "zh").replaceAll(commandMark, "`") : text;
}

test("each template is recognised in a sentence made from it, with every value intact", () => {
  const wrong = templates.flatMap(({ english, chinese, kinds }) => {
    const values: string[] = [];
    const text = english.replace(
      /\{(?:person: )?((?:flow |-)[^}]*)\}|%(?:\[\d\])?[.\d]*([a-z])/g,
      (_, command?: string, verb?: string) => {
        const n = values.length + 1;
        if (verb && verb !== "d" && verb !== "q" && kinds[n - 1] === "@") return (values.push("它没有检查"), "it has no check");
        values.push(
          command?.replace(/%(\[\d\])?[a-z]/g, "x") ?? (verb === "d" ? `${n}7` : verb === "q" ? `"a: b${n}"` : `v${n}`),
        );
        return values.at(-1) ?? "";
      },
    );
    const got = inChinese(chinese.includes("$0") ? `write docs ${text}` : text);
    const want = chinese.replace(/[$@*](\d)/g, (_, n: string) => values[Number(n) - 1] ?? "write docs");
    const bare = (text: string) => text.replace(/[ `]/g, "");
    // Two templates may say the same thing. Either translation will do, if it leaves no English.
    const fits = bare(got) === bare(want) || (values.every((value) => got.includes(value)) && latin(got) === latin(want));
    return fits ? [] : `${english}\n  got  ${got}\n  want ${want}`;
  });
  assert.equal(wrong.join("\n"), "");
});

const latin = (text: string) =>
  text
    .match(/[a-z]+/gi)
    ?.sort()
    .join();

test("someone's words inside a sentence stay as they are, even if the engine has the same words", () => {
  for (const words of [
    "it has no check",
    "The index is removed",
    "slow; it has no check. It was cut off.",
    "too slow (see the profile)",
    "search now needs api, and it is empty",
    "done",
  ]) {
    assert.equal(inChinese(`critic rejected it: ${words}`), `critic 驳回：${words}`);
    assert.equal(inChinese(`R1 is added: ${words}`).slice(-words.length), words);
    assert.equal(inChinese(`docs is added, titled "${words}"`), `新增步骤 docs，标题为 "${words}"`);
  }
  assert.equal(inChinese("done waits for open, ready"), "done 正在等待 open、ready");
  assert.equal(inChinese("fatal: the remote end is busy"), "fatal: the remote end is busy");
});
