package revision

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/revision/internal/disk"
	"github.com/flow/flow/revision/internal/wire"
)

// headRecord says how much of the history counts. Replacing it is the commit point.
type headRecord struct {
	revision string
	intent   string     // the id of the last intent that was committed
	packs    []packSpan // oldest first

	stored bool  // it was read from its file
	damage error // why it had to be rebuilt from the packs, if it was
}

// packSpan is the committed part of a pack. Bytes past size are a failed append.
type packSpan struct {
	number  int64
	size    int64
	last    int64 // the offset of its newest entry
	entries int64
	written int64 // when it last grew, in Unix seconds
}

func (h headRecord) encode() []byte {
	var e wire.Encoder
	e.Text(h.revision)
	e.Text(h.intent)
	e.Len(len(h.packs))
	for _, p := range h.packs {
		for _, n := range []int64{p.number, p.size, p.last, p.entries, p.written} {
			e.Int(n)
		}
	}
	return wire.AppendFrame(nil, 0, kindHead, e)
}

func decodeHead(data []byte) (headRecord, error) {
	d, err := wire.Unframe(data, kindHead)
	if err != nil {
		return headRecord{}, err
	}
	h := headRecord{revision: d.Text(), intent: d.Text(), stored: true}
	for range d.Len() {
		h.packs = append(h.packs, packSpan{d.Int(), d.Int(), d.Int(), d.Int(), d.Int()})
	}
	return h, d.Err()
}

// Head returns the newest recorded revision, or "" if there is none.
func (tx *Tx) Head() string { return tx.head.revision }

func (tx *Tx) loadHead() error {
	data, err := disk.ReadFile(tx.disk, headFile)
	if isNotExist(err) {
		return tx.rebuildHead("missing")
	}
	if err != nil {
		return err
	}
	if tx.head, err = decodeHead(data); err != nil {
		return tx.rebuildHead("corrupt")
	}
	return nil
}

// rebuildHead works out a lost head from the last entry of each pack. That is right even during a
// commit, because its entry is appended only once its files are safely in place.
func (tx *Tx) rebuildHead(why string) error {
	numbers, err := tx.packNumbers()
	if err != nil {
		return err
	}
	tx.head = headRecord{}
	if len(numbers) == 0 && why == "missing" {
		return nil
	}
	tx.head.damage = fmt.Errorf("%w: %s is %s: the next write to the plan rebuilds it", ErrDamaged, tx.osPath(headFile), why)
	for _, number := range numbers {
		span := packSpan{number: number, last: -1, written: tx.now().Unix()}
		if p := tx.pack(number); p.err == nil {
			span.size, span.last = p.size, wire.FindLast(p.file, p.size, p.size, kindEntry)
			if e, err := p.entry(span.last); err == nil {
				span.entries, tx.head.revision, tx.head.intent = e.ordinal, e.Revision, e.intent
			}
		}
		tx.head.packs = append(tx.head.packs, span)
	}
	return nil
}

func (tx *Tx) packNumbers() ([]int64, error) {
	entries, err := tx.disk.ReadDir(historyDir)
	var numbers []int64
	for _, e := range entries {
		digits, ok := strings.CutSuffix(e.Name(), ".pack")
		if n, err := strconv.ParseInt(digits, 10, 64); ok && err == nil {
			numbers = append(numbers, n)
		}
	}
	slices.Sort(numbers)
	return numbers, ignoreNotExist(err)
}

// unexpiredPacks returns packs without those that have expired or that someone deleted.
func (tx *Tx) unexpiredPacks(packs []packSpan) []packSpan {
	var kept []packSpan
	var newer int64
	cutoff := tx.now().Add(-tx.keep.history).Unix()
	for i, p := range slices.Backward(packs) {
		if newer >= tx.keep.revisions && p.written < cutoff {
			break
		}
		if i < len(packs)-1 {
			if found, err := tx.exists(packName(p.number)); !found && err == nil {
				continue
			}
		}
		kept = append(kept, p)
		newer += p.entries
	}
	slices.Reverse(kept)
	return kept
}

// removeExpiredPacks lists the folder instead of asking the head, so that it also removes packs that a crash left.
func (tx *Tx) removeExpiredPacks() {
	numbers, _ := tx.packNumbers()
	for _, n := range numbers {
		if n < tx.head.packs[0].number {
			_ = tx.disk.Remove(damagedMark(n))
			_ = tx.disk.Remove(packName(n))
		}
	}
}
