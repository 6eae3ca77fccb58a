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
package revision
