package main

import (
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// send makes a request, and returns its response with the body unread.
func send(t *testing.T, method, url, body string, headers ...string) *http.Response {
	t.Helper()
	r := must(http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body)))
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	return must(http.DefaultTransport.RoundTrip(r))
}

func status(t *testing.T, method, url, body string, headers ...string) int {
	t.Helper()
	response := send(t, method, url, body, headers...)
	defer response.Body.Close()
	return response.StatusCode
}

func signIn(t *testing.T, p *process, email, password string) int {
	form := url.Values{"email": {email}, "password": {password}}
	return status(t, "POST", p.url+"/login", form.Encode(), "Content-Type", "application/x-www-form-urlencoded")
}

func TestStoppingAnswersHeldWaitsAndTheLogHoldsNoSecret(t *testing.T) {
	h := newHome(t)
	server := h.serve("--log-level", "debug")
	status(t, "GET", server.link, "")
	h.run("user", "add", "ana@example.com", "--name", "Ana", "--password-stdin")
	h.run("project", "add", "WEB", "--name", "Website")
	token := h.token("claude")
	signIn(t, server, "ana@example.com", password)
	held := send(t, "POST", server.url+"/mcp",
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"ask_human","arguments":{"kind":"text","prompt":"Name?","wait":true,"timeout_seconds":240}}}`,
		"Authorization", "Bearer "+token, "Content-Type", "application/json", "Accept", "application/json, text/event-stream")
	defer held.Body.Close()

	must(0, server.Process.Signal(syscall.SIGTERM))
	if text := string(must(io.ReadAll(held.Body))); !strings.Contains(text, `"ended":false`) {
		t.Errorf("the held call got %q", text)
	}
	if err := server.Wait(); err != nil {
		t.Errorf("the server ended with %v", err)
	}
	log := server.log.String()
	for _, path := range []string{"/setup", "/login", "/mcp"} {
		if !strings.Contains(log, "path="+path+" ") {
			t.Errorf("the log has no request for %s:\n%s", path, log)
		}
	}
	for _, secret := range []string{token, password, url.QueryEscape(password), must(url.Parse(server.link)).Query().Get("link")} {
		if strings.Contains(log, secret) {
			t.Errorf("the log holds %q:\n%s", secret, log)
		}
	}
}

func TestTheServerAnswersOnlyToItsOwnNames(t *testing.T) {
	h := newTeam(t)
	first := h.serve()
	first.kill()
	h.serve("--listen", strings.TrimPrefix(first.url, "http://"), "--public-url", "http://docket.example.com/")
	for host, want := range map[string]int{
		"docket.example.com": 200, "DOCKET.example.com:443": 200, "localhost:1": 200, "[::1]:7070": 200, "192.0.2.1": 200,
		"rebound.example.com": 403, "localhost.example.com": 403,
	} {
		if got := status(t, "GET", first.url+"/healthz", "", "Host", host); got != want {
			t.Errorf("Host %s: HTTP %d, want %d", host, got, want)
		}
	}
}

func TestAFailureIsOneSentenceThatSaysWhatToDo(t *testing.T) {
	h := newTeam(t)
	taken := strings.TrimPrefix(h.serve().url, "http://")
	must(0, os.WriteFile(filepath.Join(h.dir, "notes.txt"), []byte(strings.Repeat("not a database\n", 100)), 0o600))
	for args, says := range map[string]string{
		"serve --listen " + taken:                          "already in use: stop the program that has it, or give --listen",
		"serve --listen 7070":                              "--listen must be a host and a port",
		"serve --listen 127.0.0.1:0 --db notes.txt/a.db":   "in a folder that this user can write",
		"serve --listen 127.0.0.1:0 --db notes.txt":        "give --db a Docket database",
		"serve --public-url example.com":                   "--public-url must be",
		"serve --public-url https://example.com/docket":    "no path",
		"serve --rate-limit=-1":                            "--rate-limit",
		"serve --handle-ttl 10ms":                          "--handle-ttl must be 1s or more",
		"serve --smtp smtp://localhost":                    "--mail-from",
		"serve --mail-from a@example.com":                  "--smtp",
		"serve --smtp localhost --mail-from a@example.com": "smtp://USER",
		"serve --trusted-proxy nginx":                      "--trusted-proxy takes",
		"serve --allow-host https://a.example":             "--allow-host takes",
		"serve --tls-cert notes.txt":                       "both --tls-cert and --tls-key",
		"serve --tls-cert notes.txt --tls-key notes.txt":   "--tls-key must be the PEM files",
		"serve --tls-key a --public-url http://a.example":  "--public-url must start with https://",
		"serve --allow-network home":                       "10.0.0.0/8",
		"demo --listen " + taken:                           "already in use",
		"stdio":                                            "--url",
		"stdio --url " + taken:                             "--url must be the address of a Docket server",
		"stdio --url http://" + taken:                      "set DOCKET_TOKEN",
		"serve --colour":                                   "unknown flag --colour",
		"user add ana@example.com --name A":                "--password-stdin",
		"user password bo@example.com --password-stdin":    "bo@example.com",
		"project add WEB --name Again":                     "WEB",
		"project add OPS --name Ops --lease 10ms":          "1 second",
		"project add OPS --name Ops --lease 0":             "1s or more",
		"token add a --owner ana@example.com --task WEB-9": "WEB-9",
		"token add a --owner ana@example.com --expires 0":  "--expires",
		"token revoke nobody":                              "nobody",
	} {
		h.refuses(says, strings.Fields(args)...)
	}
}

func TestABuildWithoutCgoSaysSo(t *testing.T) {
	h := newHome(t)
	plain := filepath.Join(h.dir, "docket-without-cgo")
	build := exec.CommandContext(t.Context(), "go", "build", "-race=false", "-o", plain, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, out)
	}
	cmd := h.command("serve", "--listen", "127.0.0.1:0")
	cmd.Path = plain
	out, err := cmd.CombinedOutput()
	wantSentence(t, "", string(out), err, "install a C compiler")
}

func TestCommandsWorkBesideARunningServer(t *testing.T) {
	h := newTeam(t)
	server := h.serve()
	if _, err := os.Stat(filepath.Join(h.dir, "docket", "docket.db")); err != nil || server.link != server.url {
		t.Errorf("the database: %v; the link of a board that is set up: %s", err, server.link)
	}
	h.env = append(h.env, "DOCKET_PROJECT=WEB")
	printed := h.run("token", "add", "claude", "--owner", "ana@example.com", "--may-answer", "--expires", "720h")
	token := strings.TrimSuffix(printed, "\n")
	if key := connect(t, server.url+"/mcp", token).call("create_task", object{"title": "Job"}).Task.Key; key != "WEB-1" {
		t.Errorf("the task is %q", key)
	}
	list := h.run("token", "list")
	if row := strings.Join(strings.Fields(list), " "); !strings.Contains(row, "claude ana@example.com WEB may-answer 20") || strings.Contains(list, token) {
		t.Errorf("token list printed:\n%s", list)
	}
	h.run("token", "revoke", "claude")
	if got := status(t, "POST", server.url+"/mcp", "{}", "Authorization", "Bearer "+token); got != http.StatusUnauthorized {
		t.Errorf("the revoked token got HTTP %d", got)
	}

	reset := h.command("user", "password", "ana@example.com", "--password-stdin")
	reset.Stdin = strings.NewReader("a different password")
	must(0, reset.Run())
	if old, current := signIn(t, server, "ana@example.com", password), signIn(t, server, "ana@example.com", "a different password"); old < 400 || current != http.StatusSeeOther {
		t.Errorf("the old password got HTTP %d, and the new one %d", old, current)
	}
	if version := h.run("version"); !strings.HasPrefix(version, "docket ") {
		t.Errorf("the version is %q", version)
	}
}
