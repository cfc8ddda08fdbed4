package main

import (
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// consoleStep matches a command in a guide, and the lines that it prints.
var consoleStep = regexp.MustCompile("(?m)^\\$ (.*)\n((?:[^$`\n].*\n)*)")

func TestTheGuideGatesADeployOnTwoPeopleOtherThanTheOwner(t *testing.T) {
	b := newGating(t)
	signIn := func(name string) person {
		email := strings.ToLower(name) + "@example.com"
		b.run("user", "add", email, "--name", name, "--password-stdin")
		p := newPerson(t, b.server)
		p.submit("/login", url.Values{"email": {email}, "password": {password}})
		return p
	}
	ben, cho, dan := signIn("Ben"), signIn("Cho"), signIn("Dan")
	must(0, os.WriteFile(filepath.Join(b.dir, "deploy.sh"), []byte("#!/bin/sh\necho Deploying $1\n"), 0o700))
	guide := strings.ReplaceAll(string(must(os.ReadFile("../../docs/guides/deploy-gate.md"))), "https://docket.example.com", b.server.url)
	steps := consoleStep.FindAllStringSubmatch(guide, -1)
	if len(steps) != 4 {
		t.Fatalf("the guide has %d commands", len(steps))
	}

	// follow runs the guide's next command, and checks that it prints what the guide shows. An ellipsis there stands for any word.
	follow := func(status int, meanwhile func(gateRun)) string {
		t.Helper()
		line, shown := steps[0][1], steps[0][2]
		steps = steps[1:]
		cmd := exec.CommandContext(t.Context(), "sh", "-c", fmt.Sprintf("exec %s >&2", line))
		cmd.Dir, cmd.Env = b.dir, slices.Concat(b.env, []string{"PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH"), "DOCKET_TOKEN=" + b.secret})
		g := startGate(t, cmd)
		if meanwhile != nil {
			meanwhile(g)
		}
		g.ends(status, "")
		if !regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(shown), "…", `\w+`) + "$").MatchString(g.log.String()) {
			t.Errorf("%s printed:\n%s\nThe guide shows:\n%s", line, g.log, shown)
		}
		return g.log.String()
	}
	follow(0, nil)
	b.secret = strings.TrimSpace(follow(0, nil))
	follow(0, func(g gateRun) {
		id := g.asked()
		for _, excluded := range []person{b.ana, dan} {
			response := must(excluded.http.PostForm(excluded.site+"/q/"+id, url.Values{"decision": {"accept"}})) //nolint:bodyclose // the next line does
			if response.Body.Close(); response.StatusCode != http.StatusForbidden {
				t.Errorf("an approval that the policy excludes got %s", response.Status)
			}
		}
		ben.approve(id)
		g.log.await(t, "1 of 2 approvals")
		cho.approve(id)
	})
	follow(122, func(g gateRun) {
		cho.submit("/q/"+g.asked(), url.Values{"decision": {"decline"}, "note": {"Not on a Friday."}})
	})

	for _, path := range []string{"/decisions", "/decisions.csv"} {
		wantIn(t, guide, "`"+path+"`")
		wantIn(t, b.ana.open(path), "Deploy 1.4.2 to production?", "Deploy 1.4.3 to production?", "Ben", "Cho")
	}
}
