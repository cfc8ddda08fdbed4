package web_test

import (
	"bufio"
	"bytes"
	"fmt"
	"image"
	"image/png"
	"mime"
	"mime/multipart"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

// upload posts files, given as names and contents in turn.
func (b tab) upload(path string, files ...string) page {
	var body strings.Builder
	form := multipart.NewWriter(&body)
	for file := range slices.Chunk(files, 2) {
		must(must(form.CreateFormFile("file", file[0])).Write([]byte(file[1])))
	}
	check(form.Close())
	return b.with("Content-Type", form.FormDataContentType()).send(http.MethodPost, path, body.String())
}

// attach attaches as the assistant, and returns the file's address.
func (m *team) attach(task, name, content string) string {
	f, _, err := m.Attach(m.t.Context(), m.claude.Actor, board.NewAttachment{Task: task, Name: name, Content: strings.NewReader(content)})
	return "/attachments/" + must(f, err).ID
}

func smallPNG() string {
	var b bytes.Buffer
	check(png.Encode(&b, image.NewGray(image.Rect(0, 0, 3, 2))))
	return b.String()
}

func TestFilesAreUploadedShownDownloadedAndRemovedWithoutScripts(t *testing.T) {
	m := newTeam(t)
	task := "/t/" + m.add(board.NewTask{Title: "Plan"})
	action := m.tab.get(task).shows("Attach a file").lacks("Attachments").one(attr("enctype", "multipart/form-data")).get("action")
	p := m.tab.upload(action, "logo.png", smallPNG(), "회의록.txt", "one\r\ntwo").follow().shows("Attachments 2", "8 bytes", "attached “회의록.txt”")

	if got := p.click("회의록.txt").body; got != "one\r\ntwo" {
		t.Errorf("downloaded %q", got)
	}
	address := p.one(attr("alt", "Open logo.png")).get("src")
	preview := m.tab.get(address).is(http.StatusOK)
	if h := preview.header; preview.body != smallPNG() || h.Get("Content-Type") != "image/png" || h.Get("Content-Disposition") != "inline; filename=logo.png" {
		t.Errorf("the preview has %v", h)
	}
	again := m.tab.with("If-None-Match", preview.header.Get("ETag"))
	again.get(address).is(http.StatusNotModified)

	p.press("Remove file", nil).follow().shows("Attachments 1", "removed the file “logo.png”").lacks(address)
	again.get(address).is(http.StatusNotFound).shows("removed")
}

func TestNoUploadedFileIsServedAsAPage(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	const markup = `<img src=x onerror=alert(1)>.png`
	for _, c := range []struct{ name, content, saved string }{
		{"page.html", "<!DOCTYPE html><script>alert(1)</script>", "page.html"},
		{"logo.svg", `<svg xmlns="http://www.w3.org/2000/svg" onload="alert(1)"/>`, "logo.svg"},
		{"latin.html", "<html>\xe9<script>alert(1)</script>", "latin.html"},
		{"main.js", "alert(1)", "main.js"},
		{"form.pdf", "%PDF-1.7", "form.pdf"},
		{markup, "<html>", markup},
		{"javascript:alert(1)", "a", "javascript:alert(1)"},
		{`한글 "따옴표"; a=b.txt`, "a", `한글 "따옴표"; a=b.txt`},
		{"a\"\r\nSet-Cookie: b=c", "a", `a" Set-Cookie: b=c`},
	} {
		p := m.tab.get(m.attach(key, c.name, c.content)).is(http.StatusOK)
		disposition, params, err := mime.ParseMediaType(p.header.Get("Content-Disposition"))
		media, _, _ := strings.Cut(p.header.Get("Content-Type"), ";")
		if err != nil || disposition != "attachment" || params["filename"] != c.saved || p.cookie != nil || p.body != c.content ||
			!slices.Contains([]string{"text/plain", "application/octet-stream", "application/pdf"}, media) ||
			p.header.Get("X-Content-Type-Options") != "nosniff" || !strings.HasPrefix(p.header.Get("Content-Security-Policy"), "sandbox;") {
			t.Errorf("%q is sent with %v", c.name, p.header)
		}
	}
	m.attach(key, markup, smallPNG())
	p := m.tab.get("/t/" + key).shows(markup)
	if live := p.all(func(e element) bool { return e.has("onerror") || strings.HasPrefix(e.get("href"), "javascript:") }); len(live) > 0 {
		t.Errorf("a name became %v", live[0].Attr)
	}
}

func TestARefusedUploadSaysWhy(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	path := "/t/" + key + "/attachments"
	cutShort := m.tab.with("Content-Type", "multipart/form-data; boundary=b")
	m.staysUnchanged(func() {
		m.tab.upload(path, "film.mp4", strings.Repeat("a", board.MaxAttachment+1)).is(413).shows("film.mp4", "25 MiB", "Plan")
		m.tab.upload(path, "empty.txt", "").is(400).shows("is empty")
		m.tab.upload(path, "", "").is(400).shows("Choose a file")
		m.tab.post(path, typing("file", "a.txt")).is(400).shows("could not be read")
		cutShort.send(http.MethodPost, path, "--b\r\nContent-Disposition: form-data; name=file; filename=a\r\n\r\nHalf").is(400).shows("broke off")
		m.tab.with("Sec-Fetch-Site", "cross-site").upload(path, "a.txt", "A").is(403).shows("another site")
	})
	m.tab.upload(path, "first.txt", "A", "second.txt", "", "third.txt", "C").is(400).shows("second.txt", "Only what came before it", "Attachments 1")
}

func TestAHugeUploadIsRefusedBeforeItIsSent(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	conn := must(new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(m.url, "http://")))
	defer conn.Close()
	must(fmt.Fprintf(conn, "POST /t/%s/attachments HTTP/1.1\r\nHost: localhost\r\nCookie: docket_session=%s\r\nDocket-Proof: %s\r\n"+
		"Content-Type: multipart/form-data; boundary=b\r\nContent-Length: %d\r\n\r\n", key, m.ana.Session, m.ana.Proof, 1<<30))
	check(conn.(*net.TCPConn).CloseWrite())
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	check(err)
	defer response.Body.Close()
	if response.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("status %d", response.StatusCode)
	}
}

func TestFilesAndInsightsShowEachVisitorOnlyWhatIsTheirs(t *testing.T) {
	m, _, visitors := privateTeam(t)
	address := m.attach("HUSH-1", secret+".txt", secret)
	removal := typing("attachment", strings.TrimPrefix(address, "/attachments/"))
	for _, v := range visitors {
		t.Run(v.name, func(t *testing.T) {
			b := v.reporting(t)
			reads := []page{b.get(address), b.get("/p/HUSH/insights")}
			if v.standing >= member {
				reads[0].shows(secret)
				b.upload("/t/HUSH-1/attachments", v.name, "Mine").is(http.StatusSeeOther)
				return
			}
			var writes []page
			if m.Changes(func() {
				writes = []page{b.upload("/t/HUSH-1/attachments", "a", "A"), b.post("/t/HUSH-1/detach", removal)}
			}) {
				t.Error("the board changed")
			}
			for i := range reads {
				switch v.standing {
				case signedOut:
					sentToSignIn(t, reads[i])
					sentToSignIn(t, writes[i])
				case outsider:
					reads[i].is(http.StatusNotFound).lacks(secret, "HUSH-1")
					writes[i].is(http.StatusNotFound).lacks(secret)
				default:
					reads[i].is(http.StatusOK).shows(secret)
					writes[i].is(http.StatusForbidden).shows(secret+".txt").lacks("Attach a file", "Remove file")
				}
			}
		})
	}
}

func TestAReviewShowsItsFilesAndKeepsThem(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Draw", NeedsReview: true})
	address := m.attach(key, "hero.png", smallPNG())
	review := must(m.FinishTask(t.Context(), m.claude.Actor, board.Finish{Task: key, Status: board.Completed})).Review.ID
	if got := m.tab.get("/inbox").lacks("Remove file").one(attr("alt", "Open hero.png")).get("src"); got != address {
		t.Errorf("the inbox previews %q", got)
	}
	m.tab.get("/t/"+key).press("Remove file", nil).is(http.StatusConflict).shows("under review")

	must(m.AnswerQuestion(t.Context(), m.ana.Actor, board.NewAnswer{Question: review}))
	m.tab.get("/t/"+key).press("Remove file", nil).is(http.StatusSeeOther)
	m.tab.get("/q/"+review).shows("hero.png", "Removed since").lacks(address)
}
