package board

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"io"
	"slices"

	"docket/board/internal/sqldb"
	"docket/board/internal/store"
)

// chunkSize is how many bytes of a file one row holds, so that a download need not load the whole file.
const chunkSize = 256 << 10

// File is an attachment with its content. It is for one goroutine, and needs no closing.
type File struct {
	Attachment
	// Content is loaded as it is read, with access checked each time, so a revocation or a removal ends a download.
	Content *io.SectionReader
}

type chunk struct {
	start int64
	bytes []byte
}

// chunks is an [io.ReaderAt] over an attachment's content. It caches the last chunk, since most reads are smaller than one.
type chunks struct {
	load func(offset int64) (chunk, error)
	last chunk
}

// OpenAttachment opens a file by its id or its URL. A token for one task can also open the files of that task's ended blockers.
func (b *Board) OpenAttachment(ctx context.Context, a Actor, id string) (File, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (File, error) {
		f, err := tx.findAttachment(id)
		content := &chunks{load: func(offset int64) (chunk, error) {
			return b.chunkAt(ctx, a, f.ID, offset)
		}}
		return File{f, io.NewSectionReader(content, 0, f.Size)}, err
	})
}

// chunkAt loads the chunk that holds the byte at offset. Each call is its own transaction, and checks access again.
func (b *Board) chunkAt(ctx context.Context, a Actor, id string, offset int64) (chunk, error) {
	return inTxResult(ctx, b, a, store.Read|store.OpenToSubmitters, func(tx *tx) (c chunk, err error) {
		f, err := tx.findAttachment(id)
		if err != nil {
			return c, err
		}
		return tx.chunkAt(f.id, offset)
	})
}

func (c *chunks) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		at := offset + int64(n)
		if !c.holds(at) {
			c.last, err = c.load(at)
			if err != nil {
				return n, err
			}
		}
		if !c.holds(at) {
			return n, io.ErrUnexpectedEOF
		}
		n += copy(p[n:], c.last.bytes[at-c.last.start:])
	}
	return n, nil
}

func (c *chunks) holds(offset int64) bool {
	return offset >= c.last.start && offset < c.last.start+int64(len(c.last.bytes))
}

func (tx *tx) storeContent(id store.RowID, content io.Reader) error {
	for start := 0; ; start += chunkSize {
		piece, err := io.ReadAll(io.LimitReader(content, chunkSize))
		if err != nil || len(piece) == 0 {
			return err
		}
		if err := tx.Exec(`INSERT INTO attachment_chunks (attachment_id, start, bytes) VALUES ($1, $2, $3)`, id, start, piece); err != nil {
			return err
		}
	}
}

// openContent reads a file's content a chunk at a time, within this transaction. It checks no access.
func (tx *tx) openContent(f Attachment) *io.SectionReader {
	return io.NewSectionReader(&chunks{load: func(offset int64) (chunk, error) { return tx.chunkAt(f.id, offset) }}, 0, f.Size)
}

// chunkAt returns an empty chunk if the row is missing.
func (tx *tx) chunkAt(id store.RowID, offset int64) (chunk, error) {
	start := offset - offset%chunkSize
	found, err := sqldb.Values[[]byte](tx.SQL, `SELECT bytes FROM attachment_chunks WHERE attachment_id = $1 AND start = $2`, id, start)
	if len(found) == 0 {
		return chunk{}, err
	}
	return chunk{start, found[0]}, err
}

// content loads the whole of an attachment into memory.
func (tx *tx) content(id store.RowID) ([]byte, error) {
	chunks, err := sqldb.Values[[]byte](tx.SQL, `SELECT bytes FROM attachment_chunks WHERE attachment_id = $1 ORDER BY start`, id)
	return slices.Concat(chunks...), err
}

// digestOf returns the SHA-256 hash of content in hexadecimal, as [Attachment.SHA256] holds it.
func digestOf(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// digestOfStream is [digestOf] for content that is not in memory. It also returns the size.
func digestOfStream(content io.Reader) (string, int64, error) {
	sum := sha256.New()
	size, err := io.Copy(sum, content)
	return hex.EncodeToString(sum.Sum(nil)), size, err
}
