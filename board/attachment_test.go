package board_test

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"docket/board"
	"docket/board/account"
)

func (w *world) attach(a board.Actor, n board.NewAttachment) reply[board.Attachment] {
	if n.Content == nil {
		n.Content = strings.NewReader("The text of " + n.Name)
	}
	f, _, err := w.Attach(ctx, a, n)
	return try(f, err)
}

// attached attaches a text file as Ana, and returns its id.
func (w *world) attached(task, name string) string {
	w.t.Helper()
	return w.attach(w.ana, board.NewAttachment{Task: task, Name: name}).must(w.t).ID
}

func (w *world) open(a board.Actor, id string) reply[board.File] {
	return try(w.OpenAttachment(ctx, a, id))
}

func (w *world) detach(a board.Actor, task, id string) reply[board.Task] {
	return try(w.RemoveAttachment(ctx, a, task, id))
}

func (w *world) rows(table string) (n int) {
	ok(w.t, w.file().QueryRow(`SELECT count(*) FROM `+table).Scan(&n))
	return n
}

func fileNames(files []board.Attachment) []string {
	return pluck(files, func(f board.Attachment) string { return f.Name })
}

func noise(size int64) io.Reader { return io.LimitReader(rand.NewChaCha8([32]byte{}), size) }

// unread fails the test if it is read.
type unread struct{ t *testing.T }

func (u unread) Read([]byte) (int, error) {
	u.t.Error("the content was read")
	return 0, io.EOF
}

func TestTheLargestFileComesBackExactlyAfterARestart(t *testing.T) {
	w := newWorld(t)
	key, content := w.add(), try(io.ReadAll(noise(board.MaxAttachment))).must(t)
	added := w.attach(w.bot, board.NewAttachment{Task: key, Name: "site.tar", Content: bytes.NewReader(content)}).must(t)
	w.Restart(time.Minute)

	equal(t, w.get(key).Attachments, []board.Attachment{added})
	f := w.open(w.ben, added.ID).must(t)
	equal(t, bytes.Equal(try(io.ReadAll(f.Content)).must(t), content), true)
	across := make([]byte, 600_000)
	try(f.Content.ReadAt(across, 200_001)).must(t)
	equal(t, bytes.Equal(across, content[200_001:800_001]), true)
	e := w.history(w.ana, key)[0]
	equal(t, []string{string(e.Kind), e.After, e.By.Name}, []string{"attached", "site.tar", "bot"})
}

func TestAFileThatIsRefusedChangesNothing(t *testing.T) {
	w := newWorld(t)
	_, claimID := w.claimed(board.NewTask{})
	w.Clock.Advance(time.Minute)
	attach := func(content io.Reader) reply[board.Attachment] {
		return w.attach(w.bot, board.NewAttachment{ClaimID: claimID, Name: "a.bin", Content: content})
	}
	w.unchanged(func() {
		attach(io.MultiReader(noise(board.MaxAttachment+1), unread{t})).refused(t, board.TooLarge, "a.bin", "25 MiB")
		attach(noise(0)).refused(t, board.Invalid, "empty")
		attach(io.MultiReader(noise(10), iotest.ErrReader(errors.New("hung up")))).refused(t, board.Invalid, "broke off")
	})
}

func TestATaskHasRoomForOnlySoManyFilesAndBytes(t *testing.T) {
	w := newWorld(t)
	many, heavy := w.add(), w.add()
	var last string
	for i := range 100 {
		last = w.attached(many, fmt.Sprint(i))
	}
	w.attach(w.bot, board.NewAttachment{Task: many, Name: "more"}).refused(t, board.TooLarge, "100 files")
	equal(t, w.attached(many, "99"), last)
	w.detach(w.ben, many, last).must(t)
	w.attached(many, "more")

	try(w.file().Exec(`UPDATE attachments SET size = $1 WHERE public_id = $2`, 250<<20-10, w.attached(heavy, "big"))).must(t)
	w.attach(w.bot, board.NewAttachment{Task: heavy, Name: "a", Content: noise(11)}).refused(t, board.TooLarge, "250 MiB")
	w.attach(w.bot, board.NewAttachment{Task: heavy, Name: "a", Content: noise(10)}).must(t)
}

func TestARepeatAddsNothingAndANewVersionKeepsTheOld(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	id := w.attached(key, "plan.md")
	w.unchanged(func() { equal(t, w.attached(key, "plan.md"), id) })
	w.attach(w.bot, board.NewAttachment{Task: key, Name: "plan.md", Content: strings.NewReader("Changed")}).must(t)
	same(t, fileNames(w.get(key).Attachments), "plan.md", "plan.md")
	equal(t, string(try(io.ReadAll(w.open(w.ben, id).must(t).Content)).must(t)), "The text of plan.md")
}

func TestFileNamesAreCleaned(t *testing.T) {
	w := newWorld(t)
	key := w.add()
	for given, want := range map[string]string{
		"../../notes/a.txt":               "a.txt",
		`C:\Users\ana\b.txt`:              "b.txt",
		" two\r\nlines\u2028\x00.txt ":    "two lines .txt",
		"photo\u202egnp.exe":              "photognp.exe",
		"\u1112\u1161\u11ab.hwp":          "한.hwp",
		"bad\xff.txt":                     "bad\uFFFD.txt",
		`.env "x"`:                        `.env "x"`,
		strings.Repeat("가", 100) + ".pdf": strings.Repeat("가", 83) + ".pdf",
		"a." + strings.Repeat("b", 300):   "a." + strings.Repeat("b", 253),
	} {
		equal(t, w.attach(w.bot, board.NewAttachment{Task: key, Name: given}).must(t).Name, want)
	}
	for _, given := range []string{"", " \n", "..", "folder/", "\u202e"} {
		w.attach(w.bot, board.NewAttachment{Task: key, Name: given, Content: unread{t}}).refused(t, board.Invalid, "no name")
	}
}

func TestTheBytesAndNotTheNameDecideTheType(t *testing.T) {
	w := newWorld(t)
	key, picture := w.add(), image.NewGray(image.Rect(0, 0, 3, 2))
	var asPNG, asJPEG, asGIF bytes.Buffer
	ok(t, errors.Join(png.Encode(&asPNG, picture), jpeg.Encode(&asJPEG, picture, nil), gif.Encode(&asGIF, picture, nil)))
	for _, c := range []struct {
		content string
		want    board.MediaType
		isImage bool
	}{
		{asPNG.String(), "image/png", true},
		{asJPEG.String(), "image/jpeg", true},
		{asGIF.String(), "image/gif", true},
		{"RIFF\x00\x00\x00\x00WEBPVP8 ", "image/webp", true},
		{"GIF89a\xff\xff\xff\xff" + asGIF.String()[10:], "image/gif", false},
		{asPNG.String()[:12], "application/octet-stream", false},
		{"<!DOCTYPE html><script>alert(1)</script>", "text/plain", false},
		{`<?xml version="1.0"?><svg onload="alert(1)"/>`, "text/plain", false},
		{"<html>\xff<script>alert(1)</script>", "application/octet-stream", false},
		{"BMW sales, 한글", "text/plain", false},
		{strings.Repeat("a", 600) + "\x00", "application/octet-stream", false},
		{"%PDF-1.7\n", "application/pdf", false},
		{"PK\x03\x04\x00", "application/zip", false},
	} {
		f := w.attach(w.bot, board.NewAttachment{Task: key, Name: "picture.png", Content: strings.NewReader(c.content)}).must(t)
		if f.MediaType != c.want || f.IsImage() != c.isImage {
			t.Errorf("%.30q is %s, an image: %t", c.content, f.MediaType, f.IsImage())
		}
	}
}

func TestAttachingRenewsAClaimAndALostOneIsRefused(t *testing.T) {
	w := newWorld(t)
	key, claimID := w.claimed(board.NewTask{})
	w.Clock.Advance(lease - time.Minute)
	w.attach(w.bot, board.NewAttachment{ClaimID: claimID, Name: "a"}).must(t)
	equal(t, w.get(key).Claim.ExpiresAt, w.Clock.Now().Add(lease))
	w.attach(w.rival, board.NewAttachment{ClaimID: claimID, Name: "b"}).refused(t, board.ClaimLost)
	w.Clock.Advance(lease)
	w.attach(w.bot, board.NewAttachment{ClaimID: claimID, Name: "b"}).refused(t, board.ClaimLost, "lapsed")
}

func TestWhoMayNotAttachIsRefusedBeforeTheContentIsRead(t *testing.T) {
	w := newWorld(t)
	open, ended, reviewed := w.add(), w.add(), w.create(board.NewTask{NeedsReview: true})
	w.end(ended, board.Completed)
	w.finish(w.bot, board.Finish{Task: reviewed, Status: board.Completed})
	viewer, reader, scoped := w.Person("Vera", board.Viewer).Actor, w.token(w.ana, account.NewToken{Assistant: "reader", ReadOnly: true}), w.scoped(ended)
	attach := func(a board.Actor, task string) reply[board.Attachment] {
		return w.attach(a, board.NewAttachment{Task: task, Name: "a", Content: unread{t}})
	}
	attach(viewer, open).refused(t, board.Forbidden)
	attach(reader, open).refused(t, board.Forbidden)
	attach(scoped, open).refused(t, board.NotFound)
	attach(w.bot, ended).refused(t, board.Conflict, "has ended")
	attach(w.bot, reviewed).refused(t, board.Forbidden, "under review")
	w.attached(ended, "A person can")
}

// meanwhile runs a step when it is read, and holds nothing.
type meanwhile func()

func (m meanwhile) Read([]byte) (int, error) {
	m()
	return 0, io.EOF
}

func TestAFileStillOnItsWayCannotSlipIntoAReview(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{NeedsReview: true})
	submit := meanwhile(func() { w.finish(w.bot, board.Finish{Task: key, Status: board.Completed}) })
	w.attach(w.bot, board.NewAttachment{Task: key, Name: "late", Content: io.MultiReader(submit, noise(5))}).refused(t, board.Forbidden, "under review")
}

func TestAReviewShowsWhatWasSubmittedWhateverHappensLater(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{NeedsReview: true})
	submit := func() string { return w.finish(w.bot, board.Finish{Task: key, Status: board.Completed}).Review.ID }
	shown := func(review string) []string {
		return pluck(try(w.InboxItem(ctx, w.ben, review)).must(t).Attachments, func(f board.Attachment) string { return fmt.Sprint(f.Name, " ", f.Removed) })
	}
	draft := w.attached(key, "draft")
	first := submit()
	markup := w.attached(key, "markup")
	same(t, shown(first), "draft false")
	w.detach(w.ana, key, draft).refused(t, board.Conflict, "under review")
	w.detach(w.ben, key, markup).must(t)

	w.decline(first, "Again")
	w.detach(w.ben, key, draft).must(t)
	final := w.attached(key, "final")
	second := submit()
	w.approve(second)
	same(t, shown(first), "draft true")
	same(t, shown(second), "final false")
	w.detach(w.ben, key, final).refused(t, board.Forbidden, "admin")
	w.detach(w.ana, key, final).must(t)
	same(t, shown(second), "final true")
}

func TestRemovingErasesTheContentAndEndsADownload(t *testing.T) {
	w := newWorld(t)
	key, other := w.add(), w.add()
	id := w.attach(w.bot, board.NewAttachment{Task: key, Name: "secret", Content: noise(1 << 20)}).must(t).ID
	download := w.open(w.rival, id).must(t).Content
	try(download.Read(make([]byte, 10))).must(t)

	w.detach(w.bot, key, id).refused(t, board.Forbidden, "Only a person")
	w.detach(w.Person("Vera", board.Viewer).Actor, key, id).refused(t, board.Forbidden)
	w.detach(w.ben, other, id).refused(t, board.NotFound)
	same(t, w.detach(w.ben, key, id).must(t).Attachments)
	w.unchanged(func() { w.detach(w.ben, key, id).must(t) })

	equal(t, w.rows("attachment_chunks"), 0)
	try(io.ReadAll(download)).refused(t, board.NotFound)
	w.open(w.bot, id).refused(t, board.NotFound, "removed")
	e := w.history(w.ana, key)[0]
	equal(t, []string{string(e.Kind), e.Before, e.By.Name}, []string{"detached", "secret", "Ben"})
}

func TestFilesAreDeletedWithTheirTask(t *testing.T) {
	w := newWorld(t)
	parent := w.add()
	child := w.create(board.NewTask{Parent: parent, NeedsReview: true})
	w.attached(child, "a")
	w.attached(w.add(), "kept")
	w.finish(w.bot, board.Finish{Task: child, Status: board.Completed})
	ok(t, w.DeleteTask(ctx, w.ana, parent))
	same(t, []int{w.rows("attachments"), w.rows("attachment_chunks"), w.rows("review_attachments")}, 1, 1, 0)
}

func TestAScopeReadsTheFilesOfItsBriefAndNoOthers(t *testing.T) {
	w := newWorld(t)
	parent, earlier, neighbour, subtasksBlocker := w.add(), w.add(), w.add(), w.add()
	before := w.create(board.NewTask{BlockedBy: []string{earlier}})
	mine := w.create(board.NewTask{Parent: parent, BlockedBy: []string{before}})
	subtask := w.create(board.NewTask{Parent: mine, BlockedBy: []string{subtasksBlocker}})
	files := map[string]string{}
	for _, key := range []string{parent, earlier, neighbour, subtasksBlocker, before, mine, subtask} {
		files[key] = w.attached(key, key)
	}
	opens := []call{func(a board.Actor, id string) error { return w.open(a, id).err }}
	hidden := func(a board.Actor, keys ...string) {
		for _, key := range keys {
			alike(t, a, opens, files[key], strings.Repeat("0", 32))
		}
	}
	token := try(w.Accounts.AddToken(ctx, w.ana, account.NewToken{Assistant: "step", Scope: board.Scope{Task: mine}})).must(t)
	scoped := try(w.Accounts.ActorForToken(ctx, token, board.Scope{})).must(t)
	same(t, try(w.Task(ctx, scoped, mine)).must(t).BlockedBy[0].Attachments)
	hidden(scoped, before)

	for _, key := range []string{earlier, neighbour, subtasksBlocker, before} {
		w.end(key, board.Completed)
	}
	brief := try(w.Task(ctx, scoped, mine)).must(t)
	same(t, fileNames(brief.Attachments), mine)
	same(t, fileNames(brief.BlockedBy[0].Attachments), before)
	same(t, fileNames(brief.Subtasks[0].Attachments), subtask)
	for _, key := range []string{mine, before, subtask} {
		w.open(scoped, files[key]).must(t)
	}
	hidden(scoped, parent, earlier, neighbour, subtasksBlocker)
	// Narrowing the token to the subtask must not open that subtask's blocker.
	hidden(try(w.Accounts.ActorForToken(ctx, token, board.Scope{Task: subtask})).must(t), subtasksBlocker, before, mine)

	w.Project(board.NewProject{Key: "SEC", Private: true})
	secret := w.create(board.NewTask{Project: "SEC"})
	files[secret] = w.attached(secret, "merger")
	hidden(w.ben, secret)
	w.detach(w.ana, secret, files[secret]).must(t)
	hidden(w.ben, secret)
}
