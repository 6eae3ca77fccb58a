// Package flow keeps the plan of a long job in Markdown files, and lets people
// and coding agents share it safely. It does all that the flow command does.
//
// [Open] finds a plan and returns an [Engine] that acts for one [Actor]. An
// Engine holds no state: every call reads the files as they are then, and calls
// from any number of goroutines and processes are safe.
//
// Every write takes one path:
//
//	propose → validate → review → [lock: base still current? validate again → atomic commit]
//
// [Engine.Propose] makes a [Draft] and changes no plan file. [Engine.Approve] and
// [Engine.Reject] record verdicts. [Engine.Commit] writes all of the draft or none
// of it, and refuses it as stale if the plan has changed since its base;
// [Engine.Rebase] carries it over. Shortcuts such as [Engine.Add], [Engine.Set]
// and [Engine.Done] build the draft themselves, and commit it at once when it
// needs no approval.
//
// Every error is an [*Error], whose Kind is the command's exit code. A call that
// fails may still return a result worth showing, such as the draft that was kept
// or the report that has the errors. An error's Wording has the template and values
// of its message, and the commands that its hint suggests.
//
// # Where to look
//
//   - Reading: [Engine.Status], [Engine.Next], [Engine.Show], [Engine.Check], [Engine.Log]
//   - Doing a step: [Engine.Claim], [Engine.Context], [Engine.Tick], [Engine.Done], [Engine.Verify]
//   - Shared memory: [Engine.Note], [Engine.Ask], [Engine.Answer], [Engine.Say], [Engine.Entries]
//   - Roles that review: [Engine.RunReview], [Engine.Vote]
//   - Working unattended: [Engine.Run], [Engine.Rehearse], [Engine.Account]
//   - Looking back: [Engine.AccountWith], [Engine.Inspect], [Engine.DiffStep], [Engine.Undo], [Engine.RevertOnly]
//   - Git: [InstallHook], [CheckStaged], [Engine.Confirm]
//
// Options and results are aliases of types in internal packages, where their fields are
// documented: `go doc ./flow/internal/engine.Draft` shows those of [Draft].
// All their exported fields are part of this API.
package flow
