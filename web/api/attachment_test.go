package api_test

import (
	"bufio"
	"crypto/sha256"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"

	"docket/board"
)

const upload = "/tasks/WEB-1/attachments?name=data.bin"

// chunked hides a text's length, as a pipe does.
func chunked(text string) io.Reader { return io.MultiReader(strings.NewReader(text)) }

func TestAFileOfTheLargestSizeComesBackUnchanged(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	content := strings.Repeat("\x00\xff\r\n7", board.MaxAttachment/5)
	attached := w.bot.send(http.MethodPost, upload, chunked(content)).is(http.StatusCreated).
		has("attachment.size", "26214400").has("attachment.sha256", fill("%x", sha256.Sum256([]byte(content))))
	if w.bot.get(attached.location()).is(http.StatusOK).body != content {
		t.Error("the file came back changed")
	}
}

func TestAFileIsListedOnceServedInRangesAndNeverAsAPage(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	const page, path = "<html><script>1</script>", "/tasks/WEB-1/attachments?name=page.html"
	file := w.bot.with("Content-Type", "text/html").post(path, page).is(http.StatusCreated).location()
	w.bot.post(path, page).hasHeader("Location", site+root+file)
	w.bot.get("/tasks/WEB-1/attachments").has("attachments.#", "1").has("attachments.0.name", "page.html")
	w.bot.get(file).hasHeader("Content-Type", "text/plain; charset=utf-8").hasHeader("Content-Disposition", "attachment; filename=page.html")

	if got := w.bot.with("Range", "bytes=1-4").get(file).is(http.StatusPartialContent).body; got != "html" {
		t.Errorf("the range is %q", got)
	}
	w.bot.with("Range", "bytes=99-").get(file).refused(http.StatusRequestedRangeNotSatisfiable, board.Invalid, "24 bytes").
		hasHeader("Content-Range", "bytes */24").hasHeader("Content-Disposition", "")
	w.bot.with("If-Match", `"other"`).get(file).refused(http.StatusPreconditionFailed, board.Invalid)
}

func TestATaskNamesAllOfItsFiles(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	for n := range 21 {
		w.bot.post(upload, fill("%d", n)).is(http.StatusCreated)
	}
	w.bot.get("/tasks/WEB-1").has("task.attachments.#", "21").has("cut", "")
}

func TestARefusedUploadSaysWhyAndLeavesNothing(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	huge := strings.Repeat("x", board.MaxAttachment+1)
	w.unchangedBy(func() {
		w.bot.post(upload, huge).refused(http.StatusRequestEntityTooLarge, board.TooLarge, "25 MiB")
		w.bot.send(http.MethodPost, upload, chunked(huge)).refused(http.StatusRequestEntityTooLarge, board.TooLarge, "25 MiB")
		w.bot.post(upload, "").refused(http.StatusBadRequest, board.Invalid, "empty")
		w.bot.post("/tasks/WEB-1/attachments", "x").refused(http.StatusBadRequest, board.Invalid, "name is required")
		w.bot.with("Content-Type", "multipart/form-data; boundary=x").post(upload, "--x").refused(http.StatusBadRequest, board.Invalid, "--data-binary")
		w.bot.byHand(hangUp, "Content-Length: 100\r\n\r\nOnly a start").refused(http.StatusBadRequest, board.Invalid, "broke off")
	})
}

func TestAClientThatAsksFirstIsRefusedBeforeItUploads(t *testing.T) {
	w := newWorld(t)
	w.bot.byHand(stay, "Expect: 100-continue\r\nContent-Length: 1000000\r\n\r\n").refused(http.StatusNotFound, board.NotFound)
	w.bot.byHand(stay, "Expect: 100-continue\r\nContent-Length: 99000000\r\n\r\n").refused(http.StatusRequestEntityTooLarge, board.TooLarge)
}

func TestAClientThatReadsOnlyAfterSendingGetsItsRefusal(t *testing.T) {
	w := newWorld(t)
	w.bot.byHand(stay, "Content-Length: 20000000\r\n\r\n"+strings.Repeat("x", 20_000_000)).refused(http.StatusNotFound, board.NotFound)
}

// ending is what a client does once it has sent all that it will.
type ending int

const (
	stay ending = iota
	hangUp
)

// byHand sends an upload that ends with rest, and then reads the first reply, as Go's client would not.
func (c client) byHand(end ending, rest string) reply {
	w := c.w
	conn, err := net.DialTCP("tcp", nil, w.server.Listener.Addr().(*net.TCPAddr))
	w.ok(err)
	defer conn.Close()
	_, err = io.WriteString(conn, "POST "+root+upload+" HTTP/1.1\r\nHost: docket.test\r\nAuthorization: "+c.header.Get("Authorization")+"\r\n"+rest)
	w.ok(err)
	if end == hangUp {
		w.ok(conn.CloseWrite())
	}
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	w.ok(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	w.ok(err)
	return reply{w.t, "an upload by hand", response.StatusCode, response.Header, string(body)}
}

func TestAQuestionNamesTheFilesThatItShows(t *testing.T) {
	w := newWorld(t)
	w.bot.create(`{"title": "One"}`)
	w.bot.post("/tasks/WEB-1/attachments?name=plan.md", "The plan").is(http.StatusCreated)
	const question = `{"task": "WEB-1", "kind": "approval", "prompt": "Go?", "attachments": [%q]}`
	asked := w.bot.post("/questions", fill(question, "plan.md")).is(http.StatusAccepted)
	w.bot.get(asked.location()).has("question.attachments.#", "1").has("question.attachments.0.name", "plan.md")
	w.bot.post("/questions", fill(question, "other.md")).refused(http.StatusNotFound, board.NotFound, "other.md")
}
