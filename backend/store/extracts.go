package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/dowser-app/dowser/backend/chat"
	"github.com/dowser-app/dowser/backend/toolresult"
)

const (
	// maxExtracts is for one item. Stored IDs depend on it.
	maxExtracts = 64
	// indexLockWait outlasts the writes of another Dowser.
	indexLockWait = 500 * time.Millisecond
	// Items are indexed together until they reach one of these.
	batchItems, batchBytes = 100, 256 << 10
)

// extract is what search knows of one result or attachment.
type extract struct {
	attachment         int
	source, head, rest string
}

// indexJob is an item that waits in the table unindexed, and then what was made of it.
type indexJob struct {
	ticket, itemID int64
	extracts       []extract
}

// Index lets Search see the results and attachments that it does not yet, the newest first.
// It stops when all are done, or after the step during which the time runs out.
func (s *Store) Index(limit time.Duration) error {
	for began := time.Now(); ; {
		jobs, err := s.nextIndexJobs()
		if err != nil || len(jobs) == 0 {
			return err
		}
		if err := s.saveExtracts(jobs); err != nil || time.Since(began) >= limit {
			return s.db.explain(err)
		}
	}
}

// nextIndexJobs reads items outside any transaction, so that a huge one holds up no writer.
func (s *Store) nextIndexJobs() ([]indexJob, error) {
	jobs, err := list(s.db, func(rows *sql.Rows) (job indexJob, _ error) {
		err := rows.Scan(&job.ticket, &job.itemID)
		return job, err
	}, "SELECT ticket, item_id FROM unindexed ORDER BY item_id DESC LIMIT ?", batchItems)
	size := 0
	for i := range jobs {
		item, err := s.Item(jobs[i].itemID)
		if err != nil && !errors.Is(err, chat.ErrNotFound) { // One that was erased meanwhile has lost its ticket too.
			return nil, err
		}
		jobs[i].extracts = extractsOf(item)
		for _, made := range jobs[i].extracts {
			size += len(made.head) + len(made.rest)
		}
		if size >= batchBytes {
			return jobs[:i+1], nil
		}
	}
	return jobs, err
}

// saveExtracts writes even to the private copy of a read-only database. It soon gives up
// if another program holds the lock, since waiting would hold up this process's reads.
func (s *Store) saveExtracts(jobs []indexJob) error {
	ctx := context.Background()
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	if s.ReadOnly() {
		if _, err := conn.ExecContext(ctx, "PRAGMA query_only = OFF"); err != nil {
			return err
		}
		defer func() { _, _ = conn.ExecContext(ctx, "PRAGMA query_only = ON") }() // Cannot fail: it touches no file.
	}
	defer waitForLocks(conn, indexLockWait)()
	tx, err := conn.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // It does nothing after a commit.
	var savedIDs []int64
	for _, job := range jobs {
		err := job.save(tx)
		switch {
		case errors.Is(err, chat.ErrNotFound): // The item has changed since it was read, or another search has done it.
		case err != nil:
			return err
		default:
			savedIDs = append(savedIDs, job.itemID)
		}
	}
	// In one statement and in rising order, the words make one segment of the index.
	_, err = tx.Exec(`INSERT INTO extract_words (docid, head, rest) SELECT id, head, rest FROM extracts
		WHERE item_id IN (SELECT value FROM json_each(?)) ORDER BY id`, asJSON{savedIDs})
	if err != nil {
		return err
	}
	return tx.Commit()
}

// save replaces an item's extracts. It returns [chat.ErrNotFound] if the job's ticket is gone.
func (j indexJob) save(tx *sql.Tx) error {
	if err := change(tx, "ticket", "DELETE FROM unindexed WHERE ticket = ?", j.ticket); err != nil {
		return err
	}
	if _, err := tx.Exec("DELETE FROM extracts WHERE item_id = ?", j.itemID); err != nil {
		return err
	}
	for _, made := range j.extracts {
		_, err := tx.Exec("INSERT INTO extracts (id, item_id, attachment, source, head, rest) VALUES (?, ?, ?, ?, ?, ?)",
			j.itemID*maxExtracts+int64(made.attachment), j.itemID, made.attachment, made.source, made.head, made.rest)
		if err != nil {
			return err
		}
	}
	return nil
}

func extractsOf(item chat.Item) (extracts []extract) {
	if call := item.Call; call != nil {
		head, rest := condense(toolresult.Text(call.Result))
		extracts = append(extracts, extract{0, cmp.Or(call.Title, call.CatalogName, "Tool"), head, rest})
	}
	for i, file := range item.Attachments[:min(len(item.Attachments), maxExtracts-1)] {
		head, rest := condense(file.Name + "\n" + file.Text)
		extracts = append(extracts, extract{i + 1, cmp.Or(file.Name, "Attachment"), head, rest})
	}
	return extracts
}
