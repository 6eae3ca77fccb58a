package revision

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cleanWorkDir keeps the work folder small, since Rescued examines every file in it. It moves older
// displaced files to a batch, and deletes expired batches. large says that the last commit may have
// displaced a large file. Errors are ignored: the next call does what is left.
func (tx *Tx) cleanWorkDir(large bool) {
	entries, err := tx.disk.ReadDir(workDir)
	if err != nil {
		return
	}
	var names []string // oldest first
	for _, e := range entries {
		if _, ok := parseKept(e.Name()); ok {
			name := workDir + "/" + e.Name()
			if !strings.HasSuffix(name, settledMark) && tx.disk.Rename(name, name+settledMark) == nil {
				name += settledMark
			}
			names = append(names, name)
		} else if e.Name() != syncedMark {
			_ = tx.disk.Remove(workDir + "/" + e.Name()) // staged by a writer that failed
		}
	}
	if len(names) > 0 && (large || len(names) > 2*tx.keep.watched || tx.age(names[0]) > tx.keep.displaced) {
		if tx.moveToBatch(names) == nil {
			_ = tx.expireBatches()
		}
	}
}

// age reads the time from the name of a kept file or a batch.
func (tx *Tx) age(name string) time.Duration {
	id, _, _ := strings.Cut(path.Base(name), "-")
	when, _ := commitTime(id)
	return tx.now().Sub(when)
}

// moveToBatch moves all but the newest files into a batch, which is named for the
// newest commit in it and for its size.
func (tx *Tx) moveToBatch(names []string) error {
	var batch []string // newest first
	var total, batchBytes int64
	for i, name := range slices.Backward(names) {
		if tx.age(name) > tx.keep.displaced {
			if err := tx.discard(name); err != nil {
				return err
			}
			continue
		}
		info, err := tx.disk.Lstat(name)
		if err != nil {
			return err
		}
		if len(names)-i > tx.keep.watched || total > tx.keep.displacedBytes/4 {
			batch, batchBytes = append(batch, name), batchBytes+info.Size()
		}
		total += info.Size()
	}
	if len(batch) == 0 {
		return nil
	}
	dir := fmt.Sprintf("%s/%s-%d", displacedDir, path.Base(batch[0])[:commitIDDigits], batchBytes)
	if err := tx.mkdirDurably(dir); err != nil {
		return err
	}
	for _, name := range batch {
		k, _ := parseKept(path.Base(name))
		late, err := tx.writtenLate(name, k)
		if late {
			err = tx.rescueLate(name)
		} else if err == nil {
			err = tx.disk.Rename(name, dir+"/"+path.Base(name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// rescueLate rescues a file that was written to after its commit. It needs no sync: a move that is lost is made again.
func (tx *Tx) rescueLate(name string) error { return tx.rescue(name, reasonLate) }

// discard deletes a kept file, unless it has been written to.
func (tx *Tx) discard(name string) error {
	if k, ok := parseKept(path.Base(name)); ok {
		late, err := tx.hasUnknownBytes(name, k)
		if err != nil {
			return err
		}
		if late {
			return tx.rescueLate(name)
		}
	}
	return tx.disk.Remove(name)
}

type displacedBatch struct {
	dir   string
	bytes int64
}

// batches lists the batches, oldest first.
func (tx *Tx) batches() ([]displacedBatch, error) {
	entries, err := tx.disk.ReadDir(displacedDir)
	var list []displacedBatch
	for _, e := range entries {
		id, size, _ := strings.Cut(e.Name(), "-")
		bytes, err := strconv.ParseInt(size, 10, 64)
		if _, ok := commitTime(id); ok && err == nil && e.IsDir() {
			list = append(list, displacedBatch{displacedDir + "/" + e.Name(), bytes})
		}
	}
	return list, ignoreNotExist(err)
}

// expireBatches deletes old batches. It stops after some hundreds of files, so that no single commit is slowed much.
func (tx *Tx) expireBatches() error {
	list, err := tx.batches()
	if err != nil {
		return err
	}
	var total int64
	for _, b := range list {
		total += b.bytes
	}
	budget := 8 * tx.keep.watched
	for _, b := range list {
		limit := tx.keep.displaced
		if total > tx.keep.displacedBytes {
			limit = tx.keep.displacedFloor
		}
		if tx.age(b.dir) <= limit || budget <= 0 {
			break
		}
		entries, err := tx.disk.ReadDir(b.dir)
		if err != nil {
			return err
		}
		for _, e := range entries {
			if err := tx.discard(b.dir + "/" + e.Name()); err != nil {
				return err
			}
		}
		if err := tx.disk.RemoveDir(b.dir); err != nil {
			return err
		}
		total, budget = total-b.bytes, budget-len(entries)
	}
	return nil
}
