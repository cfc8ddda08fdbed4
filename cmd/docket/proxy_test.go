package main

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// nginx runs the manual's own configuration in front of a server's port, and returns the public address.
func (h *home) nginx(serverPort string) string {
	program, port := need(h.t, "nginx", "/usr/sbin/nginx"), freePort()
	block := regexp.MustCompile("(?s)```nginx\n(.*?)```").FindSubmatch(must(os.ReadFile("../../docs/guides/team-server.md")))[1]
	config := "daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {} http { access_log off;\n"
	for _, use := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += use + "_temp_path nginx-temp;\n"
	}
	config += strings.NewReplacer("listen 443", "listen 127.0.0.1:"+port, "7070", serverPort, "/etc/ssl/docket/", "").Replace(string(block)) + "}"
	must(0, os.WriteFile(filepath.Join(h.dir, "nginx.conf"), []byte(config), 0o600))
	cmd, log := exec.CommandContext(h.t.Context(), program, "-p", h.dir, "-c", "nginx.conf", "-e", "stderr"), new(output)
	cmd.Stderr = log
	must(0, cmd.Start())
	h.t.Cleanup(func() { _ = cmd.Wait() }) // it has been killed
	log.await(h.t, "nginx/")               // its version, which it logs once it listens
	return "https://" + publicHost + ":" + port
}

func TestTheMainJobWorksThroughNginx(t *testing.T) {
	h, port := newHome(t), freePort()
	transport := h.certify()
	site := h.nginx(port)
	server, token := playMainJob(t, h, transport, "--listen", "127.0.0.1:"+port, "--public-url", site, "--trusted-proxy", "127.0.0.1")

	upload := &http.Client{Transport: authorized{token, transport}}
	response, err := upload.Post(site+"/mcp/tasks/WEB-3/attachments?name=big.txt", "text/plain", strings.NewReader(strings.Repeat("a", 5<<20)))
	must(0, err)
	if response.Body.Close(); response.StatusCode != http.StatusOK {
		t.Errorf("a file of 5 MiB got %s", response.Status)
	}
	if log := server.log.String(); strings.Contains(log, "WARN") {
		t.Errorf("the server finds fault with the manual's set-up:\n%s", log)
	}
}

// forward sends a request as a proxy would, and returns the reply.
func forward(t *testing.T, method, address, host string, header http.Header) string {
	request := must(http.NewRequestWithContext(t.Context(), method, address, nil))
	request.Host, request.Header = host, header
	response, err := http.DefaultTransport.RoundTrip(request)
	must(0, err)
	defer response.Body.Close()
	return fmt.Sprint(response.StatusCode, response.Header, string(must(io.ReadAll(response.Body))))
}

func TestOnlyANamedProxySaysWhomARequestIsFrom(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	for proxies, logged := range map[string][]string{
		"127.0.0.1":            {"status=401", "from=10.0.0.2:"},
		"127.0.0.1,10.0.0.0/8": {"status=401", "from=192.168.0.7:"},
		"10.0.0.0/8":           {"status=401", "from=127.0.0.1:", "name it in --trusted-proxy"},
	} {
		server := h.serve("--trusted-proxy", proxies)
		forward(t, http.MethodPost, server.url+"/mcp", "", http.Header{"X-Forwarded-For": {"10.0.0.9, 192.168.0.7, 10.0.0.2"}})
		server.log.await(t, "status=401")
		wantIn(t, server.log.String(), logged...)
	}
}

func TestAWrongSetUpNamesItsFlag(t *testing.T) {
	t.Parallel()
	h := newTeam(t)
	unaware := h.serve()
	wantIn(t, forward(t, http.MethodGet, unaware.url+"/login", publicHost, http.Header{}), "403", "--public-url", "--allow-host")
	wantIn(t, forward(t, http.MethodPost, unaware.url+"/login", "", http.Header{"Origin": {"http://" + publicHost}}), "403", "--public-url")
	forwarded := http.Header{"X-Forwarded-Proto": {"https"}, "X-Forwarded-Host": {publicHost}}
	wantIn(t, forward(t, http.MethodGet, unaware.url+"/.well-known/oauth-authorization-server", "", forwarded), `"issuer":"`+unaware.url+`"`)
	unaware.log.await(t, `give it as --public-url" reached=https://`+publicHost)

	port := freePort()
	h.serve("--listen", "127.0.0.1:"+port, "--public-url", "https://Docket.Example.com:443", "--allow-host", "docket.internal")
	direct := "http://127.0.0.1:" + port
	wantIn(t, forward(t, http.MethodPost, direct+"/mcp", "docket.internal:"+port, http.Header{}),
		`resource_metadata="https://`+publicHost+`/.well-known/oauth-protected-resource/mcp"`)
	wantIn(t, forward(t, http.MethodPost, direct+"/login", publicHost, http.Header{"Origin": {"http://" + publicHost}}), "plain HTTP", "--public-url")
}
