// Package revision keeps a folder of files safe to share: it names their state,
// remembers their history, changes several at once atomically, and compares,
// merges and watches them. It knows bytes and paths, not Markdown. Paths are
// slash-separated and relative to the folder.
//
// A revision is the [Manifest.ID] of the files, so it needs no stored state.
// Everything else lives in the [Store], a .flow folder beside them. A reader
// scans the files inside [Store.View]. A writer scans them inside
// [Store.Update], notes any hand edits with [Tx.Record], and then calls
// [Tx.Commit].
//
// A commit that has returned survives a power cut, and one that is cut off is
// found whole or not at all. A save that races with a commit is never lost:
// either the commit fails with a [StaleError], or the save stays in the file,
// or it is set aside and [Tx.Rescued] reports it.
//
// # The order of writes
//
//  1. Take the exclusive lock, recover, and compare the files with the base.
//     Readers hold the lock shared, so none sees a mixture.
//  2. Stage the new files, the records and the intent in work/. Sync each, and then
//     the folder, so that the way back is on disk before the plan changes.
//  3. Exchange each staged file with its target, and sync every folder involved.
//     A rename would destroy a save that was made since step 1.
//  4. Compare the displaced files with the base, now that no editor can reach them.
//     If one differs, undo everything and report stale.
//  5. Append to the history and sync it, so that the head names no bytes that may be lost.
//  6. Replace head, and sync its folder. This is the commit point.
//  7. Move the records into state/, sync, and remove the intent. Recovery can repeat this.
//
// A commit of one file takes 8 syncs. Recording hand edits needs only steps 5 and 6.
//
// The exchange is RENAME_EXCHANGE on Linux and RENAME_SWAP on macOS. Elsewhere the
// old file is moved aside, and the new one is moved in by a call that cannot
// overwrite: RENAME_NOREPLACE, or else a hard link. A replaced file keeps its mode,
// and belongs to whoever made the commit.
//
// # Recovery
//
// Whoever finds an intent recovers first. If the head names the intent, step 7 is
// repeated. If not, the swaps are undone, going by what each file holds now. The old
// bytes stay. The commit's bytes give way to what they displaced. Anything else is
// someone's later edit: it stays, and the displaced version goes to rescued/.
//
// A program that opened a file before a commit can still write to it afterwards, and
// those bytes land in the displaced file. So displaced files are kept for an hour
// (less beyond 64 MiB, but at least 10 seconds), and read once more before they go.
//
// # Layout of .flow
//
//	format       1; a store with a higher number is refused
//	lock, queue  file locks
//	head         the newest revision, the last intent, and the committed length of each pack
//	history/     packs of up to 4,096 revisions; each stands alone, and they expire one at a time
//	state/       records that change together with a commit, such as drafts and the baseline
//	work/        the intent, staged files, and the newest displaced files
//	displaced/   older displaced files, in batches
//	rescued/     versions that would otherwise have been lost
//
// Callers keep other folders there, outside commits; see [Store.Dir].
//
// The head, the intent and the packs are made of frames: the bytes F1 6F 77, a kind,
// a length, a CRC-32, and a payload of varints and strings. testdata/format1.txtar is
// a store that every later version must open.
package revision
