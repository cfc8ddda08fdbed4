package board

import (
	"bytes"
	"context"
	"errors"
	"image"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"

	"docket/board/deferral"
	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
	"docket/board/spool"
)

// maxExtension is the longest ending, in bytes, that is kept when a name is cut.
const maxExtension = 16

// maxPixels is the size of the largest picture that is shown, since a small file can unpack into more than a browser can draw.
const maxPixels = 50_000_000

// MediaType is a file's type, as detected from its content. It is never one that a browser would run: HTML and SVG are
// [PlainText].
type MediaType string

// PlainText is any file that is UTF-8 throughout, without a NUL.
const PlainText MediaType = "text/plain"

const (
	unknownMedia MediaType = "application/octet-stream"
	pdfMedia     MediaType = "application/pdf"
	webpMedia    MediaType = "image/webp"
)

// NewAttachment describes a file to attach.
type NewAttachment struct {
	Task string
	// ClaimID names a claim to renew. If Task is empty, the claimed task is used.
	ClaimID string
	// Name is the file's name, which is stripped of folders and control characters. The media type comes from the
	// content, never from the name.
	Name string
	// Content is read only after the actor's access is checked, and for at most one byte more than [MaxAttachment].
	Content io.Reader
	// Worker is set if the caller only runs the program that does the work. See [Finish].
	Worker bool
}

// Attach adds a file to a task, and returns the actor's [Standing] on that task. If the task already has that content
// under that name, nothing is added, so a retry is safe. People can attach to an ended task; assistants cannot.
func (b *Board) Attach(ctx context.Context, a Actor, n NewAttachment) (Attachment, Standing, error) {
	// The content may come slowly, so it is read between two transactions: one to refuse early, one to store it.
	if err := b.inTx(ctx, a, store.Read|store.OpenToSubmitters, func(tx *tx) error { return tx.checkBeforeUpload(n) }); err != nil {
		return Attachment{}, Standing{}, err
	}
	name, err := cleanFileName(n.Name)
	if err != nil {
		return Attachment{}, Standing{}, err
	}
	var content spool.File
	defer content.Close()
	if err := receiveFile(&content, name, n.Content); err != nil {
		return Attachment{}, Standing{}, err
	}
	f, err := describeFile(name, content.From(0))
	if err != nil {
		return Attachment{}, Standing{}, err
	}
	done, err := b.uploads.awaitTurn(ctx, a, f.Size)
	if err != nil {
		return Attachment{}, Standing{}, err
	}
	defer done()
	var standing Standing
	f, err = inTxResult(ctx, b, a, store.Write|store.OpenToSubmitters, func(tx *tx) (Attachment, error) {
		t, _, err := tx.findTaskAndRenew(n.Task, n.ClaimID)
		if err != nil {
			return Attachment{}, err
		}
		if err := tx.mayAttach(t); err != nil {
			return Attachment{}, err
		}
		if err := tx.mayUseName(t, f.Name, n.Worker); err != nil {
			return Attachment{}, err
		}
		standing, err = tx.standingOn(t)
		if err != nil {
			return Attachment{}, err
		}
		return tx.attach(t, f, content.From(0))
	})
	return f, standing, err
}

// checkBeforeUpload checks the caller's access before the content is read. It does not renew the claim, since the file
// may still be refused.
func (tx *tx) checkBeforeUpload(n NewAttachment) error {
	if err := tx.Me.MustBeAbleToWrite(); err != nil {
		return err
	}
	if n.Task == "" && n.ClaimID != "" {
		_, _, err := tx.findClaim(n.ClaimID)
		return err
	}
	t, err := tx.findTask(n.Task)
	if err != nil {
		return err
	}
	if err := t.project.MustBeActive(); err != nil && n.ClaimID == "" {
		return err
	}
	return tx.mayAttach(t)
}

// mayAttach refuses an assistant if the task has ended or is under review. People can always attach.
func (tx *tx) mayAttach(t *task) error {
	if !tx.Me.IsAssistant() {
		return nil
	}
	if err := t.mustBeOpen(); err != nil {
		return err
	}
	return tx.mustNotBeUnderReview(t)
}

// mayUseName keeps the name of a worker's diff for that worker, since a reviewer trusts the file to show what is on the branch.
func (tx *tx) mayUseName(t *task, name string, worker bool) error {
	if err := tx.mayNameFile(name); err != nil {
		return err
	}
	reserved, err := tx.isWorkersDiff(t, name)
	if err != nil || !reserved || !tx.mayBeDeferred(t, Finish{Worker: worker}) {
		return err
	}
	return Conflict.Errorf("The worker attaches your edits as %s once you exit, so you need not. Give any other file another name.", deferral.DiffName)
}

// isWorkersDiff reports whether an assistant's file of this name stands for the edits in the worktree of t's run.
func (tx *tx) isWorkersDiff(t *task, name string) (bool, error) {
	if !tx.Me.IsAssistant() || t.claim == nil || !strings.EqualFold(name, deferral.DiffName) {
		return false, nil
	}
	_, on, err := deferral.Find(tx.Tx, t.claim.id)
	return on, err
}

// describeFile checks a file's size, and works out its name, hash and media type.
func describeFile(name string, content *io.SectionReader) (f Attachment, err error) {
	f.Name, err = cleanFileName(name)
	switch {
	case err != nil:
		return f, err
	case content.Size() > MaxAttachment:
		return f, TooLarge.Errorf("%s is too large: the limit for a file is %d MiB. Compress it, or link to it.",
			textutil.Quote(f.Name), MaxAttachment>>20)
	case content.Size() == 0:
		return f, Invalid.Errorf("%s is empty, so there is nothing to attach.", textutil.Quote(f.Name))
	}
	f.SHA256, f.Size, err = digestOfStream(fromStart(content))
	if err != nil {
		return f, refusal.Wrap(err)
	}
	text, err := isPlainText(fromStart(content))
	f.MediaType, f.Width, f.Height = sniff(content, text)
	return f, refusal.Wrap(err)
}

// fromStart reads content from its start, however much of it was read before.
func fromStart(content *io.SectionReader) io.Reader {
	return io.NewSectionReader(content, 0, content.Size())
}

// inMemory gives content that is already loaded the form of an upload.
func inMemory(content []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))
}

// isPlainText reports whether content is UTF-8 throughout, without a NUL.
func isPlainText(content io.Reader) (bool, error) {
	valid, piece := transform.NewReader(content, encoding.UTF8Validator), make([]byte, 4096)
	for {
		n, err := valid.Read(piece)
		switch {
		case bytes.IndexByte(piece[:n], 0) >= 0 || errors.Is(err, encoding.ErrInvalidUTF8):
			return false, nil
		case errors.Is(err, io.EOF):
			return true, nil
		case err != nil:
			return false, err
		}
	}
}

// attach stores a file on a task, within the task's limits on the number and total size of its files.
func (tx *tx) attach(t *task, f Attachment, content *io.SectionReader) (Attachment, error) {
	current, replaced, err := tx.attachmentsOf(t.project, t.id)
	if err != nil {
		return f, err
	}
	others, total := slices.Concat(current, replaced), f.Size
	if tx.Me.SubmitOnly { // its file neither replaces the team's, nor is matched with one
		current = slices.DeleteFunc(current, func(other Attachment) bool { return other.addedBy != tx.Me.ID })
	}
	for _, other := range current {
		if other.Name == f.Name && other.SHA256 == f.SHA256 {
			return other, tx.attachAgain(t, other, current)
		}
	}
	for _, other := range others {
		total += other.Size
	}
	if len(others) >= maxAttachments || total > maxAttachedBytes {
		return f, TooLarge.Errorf("%s has no room for %s: the limit for a task is %d files and %d MiB. A person can remove some.",
			t.key(), textutil.Quote(f.Name), maxAttachments, maxAttachedBytes>>20)
	}
	if err := tx.maySubmitFile(f.Size); err != nil {
		return f, err
	}
	f.ID, f.Task, f.At, f.taskID, f.addedBy = textutil.NewID(), t.key(), tx.Now.Time(), t.id, tx.Me.ID
	f.By, err = tx.Who(f.addedBy)
	if err != nil {
		return f, err
	}
	if _, err := tx.replaceEarlierVersions(t, f.Name, current); err != nil {
		return f, err
	}
	f.id, err = tx.insertAttachment(f, fromStart(content))
	if err != nil {
		return f, err
	}
	if err := tx.record(t, store.Event{Kind: EventAttached, After: f.Name}); err != nil {
		return f, err
	}
	return f, tx.save(t)
}

// attachAgain handles a file that the task already has. Nothing is stored, but in a new round of work the file still
// replaces the other versions of its name.
func (tx *tx) attachAgain(t *task, f Attachment, current []Attachment) error {
	others := slices.DeleteFunc(slices.Clone(current), func(other Attachment) bool { return other.id == f.id })
	replaced, err := tx.replaceEarlierVersions(t, f.Name, others)
	if err != nil || !replaced {
		return err
	}
	if err := tx.record(t, store.Event{Kind: EventAttached, After: f.Name}); err != nil {
		return err
	}
	return tx.save(t)
}

// replaceEarlierVersions marks as replaced the files of this name that assistants attached in an earlier round of work, and
// reports whether there were any. A round ends with a review, a declined question, a release, a retry or a reopening. A person's file is
// never replaced, since it is input to the work. Nor is one from the same round, since both may be wanted,
// except by a worker's diff.
func (tx *tx) replaceEarlierVersions(t *task, name string, current []Attachment) (bool, error) {
	earlier := slices.DeleteFunc(slices.Clone(current), func(f Attachment) bool { return f.Name != name || f.By == nil || !f.By.IsAssistant() })
	if len(earlier) == 0 {
		return false, nil
	}
	roundEnded, err := tx.Exists(`SELECT 1 FROM events e WHERE e.task_id = $1
		AND (e.kind IN ($2, $3, $7) OR e.kind = $4
			AND EXISTS (SELECT 1 FROM questions q WHERE q.id = e.subject_id AND (q.kind = 'review' OR q.state = 'declined' AND NOT q.permission)))
		AND e.id > (SELECT max(id) FROM events WHERE task_id = $1 AND kind = $5 AND new_value = $6 AND actor_id IN (SELECT id FROM actors WHERE owner_id IS NOT NULL))`,
		t.id, EventReleased, EventReopened, EventSettled, EventAttached, name, EventRetried)
	if err != nil {
		return false, err
	}
	workersDiff, err := tx.isWorkersDiff(t, name)
	if err != nil || !roundEnded && !workersDiff {
		return false, err
	}
	return true, sliceutil.ForEach(earlier, func(f Attachment) error {
		return tx.Exec(`UPDATE attachments SET replaced = TRUE WHERE id = $1`, f.id)
	})
}

// insertAttachment stores a file, a chunk at a time. With nil content it stores only the description.
func (tx *tx) insertAttachment(f Attachment, content io.Reader) (store.RowID, error) {
	id, err := tx.QueryID(`INSERT INTO attachments (public_id, task_id, name, media_type, size, width, height, sha256, added_by, added_at, removed, replaced)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12) RETURNING id`,
		f.ID, f.taskID, f.Name, f.MediaType, f.Size, f.Width, f.Height, f.SHA256, f.addedBy, store.InstantOf(f.At), f.Removed, f.Replaced)
	if err != nil || content == nil {
		return id, err
	}
	return id, tx.storeContent(id, content)
}

// cleanFileName makes a name safe to show and to save. It drops folders, so that the name cannot lead out of a
// directory, and direction-changing characters, which can disguise an extension. It cuts the name to 255 bytes.
func cleanFileName(given string) (string, error) {
	name := given[strings.LastIndexAny(given, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, name)
	// macOS sends Korean and accented letters decomposed, so NFC composes them again.
	name = norm.NFC.String(strings.Join(strings.Fields(textutil.OneLine(name)), " "))
	if len(name) > maxFileName {
		extension := path.Ext(name)
		if len(extension) > maxExtension {
			extension = ""
		}
		name = strings.ToValidUTF8(name[:maxFileName-len(extension)], "") + extension
	}
	if strings.Trim(name, ". ") == "" {
		return "", Invalid.Errorf("%s is no name for a file. Give one like report.pdf.", textutil.Quote(given))
	}
	return name, nil
}

// IsImage reports whether the file is a picture that can be shown.
func (f Attachment) IsImage() bool {
	return f.MediaType == webpMedia || f.Width > 0 && int64(f.Width)*int64(f.Height) <= maxPixels
}

// sniff detects a file's media type from its content, and the size in pixels of a picture.
func sniff(content *io.SectionReader, isText bool) (media MediaType, width, height int) {
	start := make([]byte, 512)       // all that the detection looks at
	n, _ := content.ReadAt(start, 0) // the file may be shorter
	detected := MediaType(http.DetectContentType(start[:n]))
	// Text comes first, since it can begin like another format: BM is all that marks a bitmap.
	if detected != pdfMedia && isText {
		return PlainText, 0, 0
	}
	if picture, format, err := image.DecodeConfig(fromStart(content)); err == nil && picture.Width > 0 && picture.Height > 0 {
		return MediaType("image/" + format), picture.Width, picture.Height
	}
	// Text that gets this far is not UTF-8, and an image other than WebP may not open, so neither keeps its type.
	if kind, _, _ := strings.Cut(string(detected), "/"); kind == "text" || kind == "image" && detected != webpMedia {
		return unknownMedia, 0, 0
	}
	return detected, 0, 0
}
