import type { Field } from "../api/types";
import { usePrefs } from "../state/prefs";

// The engine explains a step's keys in English. A test in the browser fails on a key that is missing here.
const zh: Record<string, string> = {
  serves: "此步骤实现 GOAL.md 中的哪些需求。",
  check: "步骤完成前必须全部通过的命令。",
  timeout: "每条命令的时限，如 90s 或 10m。默认一小时。",
  watch: "文件通配符。步骤完成后这些文件若有变动，flow 会发出警告，直到检查再次通过。",
  status: "步骤的状态。有检查的步骤只能通过 `flow done` 完成。",
  kind: "步骤的类型。merge 用于汇合分支：它等待全部依赖，只有所有分支都未被选中时才跳过。",
  gate: "把此步骤变成逻辑门，其值由依赖算出。",
  run: "直接完成此步骤的命令，无需智能体。其输出为 {ok, exit, data}。",
  each: "另一步骤输出中的数组。`flow run` 会为每个元素启动一个执行者。",
  role: "`flow run` 中执行此步骤的角色，见 IMPLEMENTATION.md。填 person 表示只能由人来做。",
  evidence: "智能体完成此步骤所需的最低证据等级，优先于策略中的设置。",
  parent: "此步骤所属的父步骤。父步骤会等待其子步骤。",
  priority: "步骤的紧急程度，它所等待的步骤至少同样紧急。默认为 medium。",
  labels: "自定义的标签，用于筛选步骤。",
  found_in: "在做哪个步骤时发现了此步骤。两者互不等待。",
};

export const helpFor = ({ name, help }: Field) => (usePrefs.getState().language === "zh" && zh[name]) || help;
