// Package importer reads plans in other tools' formats into a neutral graph, writes that graph
// as plan files, and exports a plan as JSON. It writes nothing to disk and runs nothing.
//
// # Markdown
//
// Each shape of task (boxes, numbers, headings, rows, bullets) gives a reading of the page, and the one that accounts
// for most of it wins. If that leaves out half as many as it takes, or nothing is marked as a task and no one list fills
// most of the page, the user has to choose. Every box, numbered heading, table row and list item becomes a step or text in
// one, or else the report counts it. Legends, quotations, comments and code hold no tasks.
//
//   - The id is one such as T003, T2.0b, 1.2, MW-001 or "Task 3", an id column, or the item's number. Otherwise it is made
//     of the title's first words. A first word is an id only if most tasks have one like it, or something depends on it.
//   - The parent is a numbered heading around the task, a task around one that has its own id, or task 2 for 2.1.
//   - The status comes from the box, a column, a "Status:" line, ✅ or "(done)". Struck text, and an open task under a
//     heading such as "Cancelled", is dropped. Done with a reservation, as in "Done, but slow" or "3/10 done", is todo.
//   - Priority and labels come from a column, a line such as "Priority: high", "(low priority)" or a heading such as "High priority".
//   - Dependencies come from "depends on T3, T4", "Blocked by:", "(after T1)", "依赖：T1.2" or a column, with ranges such
//     as T1-T5 and T8.x. A section about dependencies can also say "T3 blocks T5", "T1 before T4" or "T1 → T2".
//     Below the title, "after T1" in the middle of a sentence is only reported.
//
// Other boxes in a task become its acceptance boxes. A task that is listed several times is one step, and is not done
// if its listings disagree.
//
// A task that states no dependency waits for the one before it under the same parent, and if that is finished, for the
// last open one too. Neighbours marked "[P]" or "(P)" wait for the same tasks instead, and the next task waits for them
// all. But where a third or more of the tasks state their dependencies, the rest are taken to have none, unless the file
// is a numbered list, is spec-kit's or GSD's, or marks parallel tasks.
//
// # Other tools
//
//   - Kiro and cc-sdd: requirements.md gives the requirements. A task that names criterion 2.3 serves all of requirement 2.
//   - spec-kit: the user stories and the FR- and SC- items of spec.md are requirements. OpenSpec: those added or modified
//     under specs/. In both, and wherever no task names any, the whole list serves the requirements that no task names.
//   - GSD: phases are the parents of their plans, and REQUIREMENTS.md is read without its later versions. In a lone
//     PLAN.md each <task> is a step, which is done if the plan has a summary. A checkpoint is a person's step.
//   - Backlog.md: tasks/ and completed/ are read, and drafts and the archive are not.
//   - Beads: "blocks" and "waits-for" are edges, other links are text, and an issue's type is a label.
//   - ralph: stories follow each other by priority, and their criteria are boxes.
//   - GitHub: a closed issue is done, or dropped if it was not planned. A label such as P1 is the priority, and
//     "Depends on #12" is an edge.
//   - DeepSeek Flow: mapAgent becomes each, a condition a gate, and a node where branches meet a merge. A feedback edge
//     becomes a loop with the same bound, and its exit condition becomes text. Any other edge back is a loop of 3 rounds.
//
// Fields of Backlog.md, Task Master and ralph that flow has no key for are kept under "imported".
package importer
