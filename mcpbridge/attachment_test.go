package mcpbridge_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/board"
	"docket/board/account"
)

// attach attaches as Ana, and returns the file's id.
func (w *world) attach(task, name string, content []byte) string {
	f, _, err := w.Attach(w.t.Context(), w.ana.Actor, board.NewAttachment{Task: task, Name: name, Content: bytes.NewReader(content)})
	return must(f, err).ID
}

// download asks the test's server for an address from a reply, and follows no redirect.
func (w *world) download(token, address string, headers ...string) (int, http.Header, string) {
	r := must(http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.server.URL+strings.TrimPrefix(address, site), nil))
	if token != "" {
		r.Header.Set("Authorization", "Bearer "+token)
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := w.server.Client().Transport.RoundTrip(r)
	must(0, err)
	defer response.Body.Close()
	return response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))
}

func picture(width, height int) []byte {
	var b bytes.Buffer
	must(0, png.Encode(&b, image.NewGray(image.Rect(0, 0, width, height))))
	return b.Bytes()
}

func TestATextFileIsReadBackExactlyInPages(t *testing.T) {
	bot := newWorld(t).assistant("bot")
	bot.do("create_task", object{"title": "Report"})
	text := strings.Repeat("한글 \"quoted\"\r\n\x1b[0m😀", 4000)
	id := bot.do("attach_file", object{"task": "web-1", "name": "out/보고서.log", "text": text}).
		has(object{"attachment.name": "보고서.log", "attachment.media_type": "text/plain", "attachment.size": len(text), "attachment.by": "bot"}).str("attachment.id")

	var read strings.Builder
	for cursor, more := "", true; more; more = cursor != "" {
		page := bot.do("read_attachment", object{"attachment": id, "cursor": cursor})
		read.WriteString(page.str("text"))
		cursor = page.str("next_cursor")
	}
	if read.String() != text {
		t.Errorf("read %d bytes that differ from the %d attached", read.Len(), len(text))
	}
	for _, cursor := range []string{"x", "-1", "1", fmt.Sprint(len(text))} {
		bot.refused(board.Invalid, "read_attachment", object{"attachment": id, "cursor": cursor}, "cursor")
	}
}

func TestAnImageIsGivenAsAnImageAndTheRestByAddress(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Logo"})
	logo := picture(3, 2)
	address := bot.do("attach_file", object{"task": "WEB-1", "name": "logo.txt", "base64": base64.StdEncoding.EncodeToString(logo)}).str("attachment.url")
	result := must(bot.CallTool(t.Context(), &mcp.CallToolParams{Name: "read_attachment", Arguments: object{"attachment": address}}))
	if got, ok := result.Content[len(result.Content)-1].(*mcp.ImageContent); !ok || got.MIMEType != "image/png" || !bytes.Equal(got.Data, logo) {
		t.Errorf("got %s", toJSON(result))
	}
	for name, content := range map[string][]byte{
		"data.bin": {0, 1, 2}, "tall.png": picture(1, 8001), "heavy.png": append(picture(1, 1), make([]byte, 3<<20)...),
	} {
		id := w.attach("WEB-1", name, content)
		bot.do("read_attachment", object{"attachment": id}).has(object{"attachment.url": site + "/mcp/attachments/" + id, "text": nil}).says("cannot be shown")
	}
}

func TestContentIsTextOrLooseBase64(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Data"})
	for _, encoded := range []string{"Pz8/Pg==", "Pz8_Pg", "Pz8/\r\n Pg==\n", "data:text/plain;base64,Pz8/Pg=="} {
		id := bot.do("attach_file", object{"task": "WEB-1", "name": "a", "base64": encoded}).str("attachment.id")
		bot.do("read_attachment", object{"attachment": id}).has(object{"text": "???>"})
	}
	id := bot.do("attach_file", object{"task": "WEB-1", "name": "a.json", "text": object{"n": 1}}).str("attachment.id")
	bot.do("read_attachment", object{"attachment": id}).has(object{"text": `{"n":1}`})
	bot.do("get_task", object{"task": "WEB-1"}).has(object{"task.attachments.#": 2})

	before := w.stored()
	bot.refused(board.Invalid, "attach_file", object{"task": "WEB-1", "name": "a"}, "text or as base64")
	bot.refused(board.Invalid, "attach_file", object{"task": "WEB-1", "name": "a", "text": "a", "base64": "YQ=="}, "one of them")
	bot.refused(board.Invalid, "attach_file", object{"task": "WEB-1", "name": "a", "base64": "not base64!"}, "decoded")
	bot.refused(board.Invalid, "attach_file", object{"task": "WEB-1", "name": "..", "text": "a"}, "no name")
	if w.stored() != before {
		t.Error("a refusal changed something")
	}
}

func TestAHolderWhoAttachesHearsOfACancelRequest(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Build"})
	claim := bot.do("claim_task", nil).str("claim_id")
	must(w.CancelTasks(t.Context(), w.ana.Actor, board.Cancel{Tasks: []string{"WEB-1"}}))
	bot.do("attach_file", object{"claim_id": claim, "name": "partial.txt", "text": "Half"}).has(object{"cancel_requested": true}).says("Stop")
}

func TestALaterStepGetsEveryFileOfTheStepBefore(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Pipeline", "subtasks": []object{{"ref": "a", "title": "Draw"}, {"title": "Print", "blocked_by": "a"}}})
	for i := range 100 {
		w.attach("WEB-2", fmt.Sprintf("%03d%s", i, strings.Repeat("가", 80)), []byte("Page"))
	}
	bot.do("finish_task", object{"task": "WEB-2", "outcome": "completed"})
	bot.do("get_task", object{"task": "WEB-1"}).has(object{"task.subtasks.0.attachments.#": 20}).says("more attachments of subtasks")
	bot.do("get_task", object{"task": "WEB-1", "part": "subtasks"}).says("099가")

	step := w.connect(bot.do("claim_task", object{"with_token": true}).str("token"), "/mcp", newProtocol)
	brief := step.do("get_task", nil).has(object{"task.blocked_by.0.attachments.#": 20, "cut.0.part": "attachments", "cut.0.task": "WEB-3"})
	latest := brief.str("task.blocked_by.0.attachments.19.id")
	step.do("read_attachment", object{"attachment": latest}).has(object{"text": "Page", "attachment.task": "WEB-2"}).says("099가")
	listed := 0
	for cursor, more := "", true; more; more = cursor != "" {
		page := step.do("get_task", object{"part": "attachments", "cursor": cursor})
		listed, cursor = listed+page.count("task.attachments"), page.str("next_cursor")
	}
	if listed != 100 {
		t.Errorf("the part lists %d files", listed)
	}
	wantIn(t, step.read("docket://tasks/WEB-3"), "## Attachments of WEB-2", "(text/plain, 4 bytes) "+site+"/mcp/attachments/")
}

func TestTheDownloadAddressKeepsToTheTokenAndItsRate(t *testing.T) {
	w := newWorldWith(t, board.Options{RateLimit: 3})
	for range 2 {
		must(w.CreateTask(t.Context(), w.ana.Actor, board.NewTask{Title: "Site"}))
	}
	const page = "<html><script>alert(1)</script>"
	id := w.attach("WEB-1", "page.html", []byte(page))
	address := "/mcp/attachments/" + id
	reader := w.Assistant(w.ana, account.NewToken{Assistant: "reader", ReadOnly: true}).Token
	elsewhere := w.Assistant(w.ana, account.NewToken{Assistant: "elsewhere", Scope: board.Scope{Task: "WEB-2"}}).Token

	status, h, body := w.download(reader, address)
	if status != http.StatusOK || body != page || h.Get("Content-Type") != "text/plain; charset=utf-8" ||
		h.Get("Content-Disposition") != "attachment; filename=page.html" || !strings.HasPrefix(h.Get("Content-Security-Policy"), "sandbox;") {
		t.Errorf("got %d, %v, %q", status, h, body)
	}
	if _, _, body := w.download(reader, address, "Range", "bytes=1-4"); body != "html" {
		t.Errorf("a range gives %q", body)
	}
	for _, c := range []struct {
		token string
		want  int
	}{{"", 401}, {w.ana.Session, 401}, {elsewhere, 404}, {reader, 200}, {reader, 429}} {
		if status, _, body := w.download(c.token, address); status != c.want || (body == page) != (c.want == http.StatusOK) {
			t.Errorf("got %d, want %d: %s", status, c.want, body)
		}
	}
	if _, h, _ := w.download("", address, "Accept", "text/html,*/*"); h.Get("Location") != site+"/attachments/"+id {
		t.Errorf("a browser is sent to %q", h.Get("Location"))
	}
}

func TestAnUploadAndABriefKeepToTheTokenAndTheRules(t *testing.T) {
	w := newWorld(t)
	token := w.token("bot")
	bot := w.connect(token, "/mcp", newProtocol)
	bot.do("create_task", object{"title": "First"})
	bot.do("finish_task", object{"task": "WEB-1", "outcome": "completed", "result": "```\n" + strings.Repeat("x", 100_000) + "end"})
	bot.do("create_task", object{"title": "Second", "blocked_by": "WEB-1"})
	scoped := w.Assistant(w.ana, account.NewToken{Assistant: "scoped", Scope: board.Scope{Task: "WEB-2"}}).Token
	reader := w.Assistant(w.ana, account.NewToken{Assistant: "reader", ReadOnly: true}).Token
	for _, c := range []struct {
		token, task string
		size, want  int
	}{{scoped, "WEB-2", 5 << 20, 200}, {scoped, "WEB-2", 26 << 20, 413}, {scoped, "WEB-1", 1, 404}, {token, "WEB-1", 1, 409}, {reader, "WEB-2", 1, 403}, {"", "WEB-2", 1, 401}} {
		if status, text := w.exchange(c.token, "/mcp/tasks/"+c.task+"/attachments?name=a.txt", strings.Repeat("a", c.size)); status != c.want {
			t.Errorf("got %d, want %d: %s", status, c.want, text)
		}
	}
	bot.do("get_task", object{"task": "WEB-2"}).has(object{"task.attachments.#": 1})

	_, _, brief := w.download(scoped, "/mcp/tasks/WEB-2/brief")
	wantIn(t, brief, "Result:\n\n````\n```\nxxx", "xend\n````\n")
	if status, _, _ := w.download(scoped, "/mcp/tasks/WEB-1/brief"); status != http.StatusNotFound {
		t.Errorf("a brief outside the scope gets %d", status)
	}
}

func TestAskHumanShowsAFileOfTheTask(t *testing.T) {
	w := newWorld(t)
	bot := w.assistant("bot")
	bot.do("create_task", object{"title": "Logo"})
	id := w.attach("WEB-1", "logo.png", picture(4, 3))
	bot.do("ask_human", object{"task": "WEB-1", "kind": "approval", "prompt": "This one?", "attachments": []string{"logo.png"}})
	if files := must(w.Question(t.Context(), w.ana.Actor, w.oldest())).Attachments; len(files) != 1 || files[0].ID != id {
		t.Errorf("the question shows %+v", files)
	}
}
