package main

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// startDemo gives the demo a temporary folder in the home, and settings that it must ignore.
func startDemo(t *testing.T) (h *home, demo *process) {
	h = newHome(t)
	h.env = append(h.env, "TMPDIR="+h.dir, "DOCKET_DB="+filepath.Join(h.dir, "mine.db"))
	return h, h.start("demo", "--listen", "127.0.0.1:0")
}

func (h *home) stopDemo(demo *process, signal syscall.Signal) {
	h.t.Helper()
	if files := must(os.ReadDir(h.dir)); len(files) != 1 || !strings.HasPrefix(files[0].Name(), "docket-demo-") {
		h.t.Errorf("while the demo runs, the home has %v", files)
	}
	must(0, demo.Process.Signal(signal))
	if err := demo.Wait(); err != nil || strings.Contains(demo.log.String(), "has stopped") || strings.Contains(demo.log.String(), "level=") {
		h.t.Errorf("the demo ended with %v:\n%s", err, demo.log)
	}
	if files := must(os.ReadDir(h.dir)); len(files) > 0 {
		h.t.Errorf("the demo left %v", files)
	}
}

func TestTheDemoPlaysToItsEndAndIsShapedByTheAnswers(t *testing.T) {
	t.Parallel()
	h, demo := startDemo(t)
	visitor := newPerson(t, demo)
	// The link is not used up, so the visitor's can be the third browser.
	for _, browser := range []person{newPerson(t, demo), newPerson(t, demo), visitor} {
		wantIn(t, browser.submit(strings.TrimPrefix(demo.link, demo.url), nil), "<h1>Overview</h1>", "Demo magazine")
	}
	answers := map[string]url.Values{
		"Which angle":       {"value": {"Grow your own tea"}},
		"Who is the Sunday": {"field-0": {"night owls"}, "field-1": {"Brisk"}, "field-2": {"1"}},
		"May I use":         {"editing": {"on"}, "exact_action": {"# Dear Grandma\r\n\r\nI wrote this myself."}},
	}
	for prompt := range answers { // all three are open at once
		demo.log.await(t, "Asks you: "+prompt)
	}
	wantIn(t, visitor.open("/p/DEMO/pipelines"), "Herbs on a windowsill", "A slow Sunday walk", "Writing a letter by hand")
	demo.log.await(t, "press Retry")
	wantIn(t, visitor.open("/"), "Retry DEMO-17", "Prefer a cat or a boat?", "Start here")
	visitor.submit("/t/DEMO-17/reopen", nil)
	demo.log.await(t, "Printed the test page")
	wantIn(t, visitor.open("/"), "Nothing is stuck")

	wantIn(t, visitor.open("/t/DEMO-16"), "Send to <bdi>Scripted designer")
	visitor.submit("/t/DEMO-16/comment", url.Values{"body": {"Draw a cat"}, "to": {"Scripted designer@assistant"}})
	demo.log.await(t, "Drew a cat")
	wantIn(t, visitor.open("/t/DEMO-16"), "Seen by <bdi>Scripted designer", "( o.o )")
	for prompt, form := range answers {
		visitor.answer(prompt, form)
	}
	ended := make(chan struct{})
	go func() {
		for demo.lines.Scan() {
			if strings.Contains(demo.lines.Text(), "run: docket serve") {
				close(ended)
			}
		}
	}()
	receive(t, ended, "the demo's last words")

	farewell := visitor.link("/p/DEMO", "That was the demo")
	for title, c := range map[string]struct{ has, lacks []string }{
		"Herbs on a windowsill":    {[]string{"~ Grow your own tea ~", "Begin with mint"}, []string{"basil"}},
		"A slow Sunday walk":       {[]string{"For night owls. Here is the plan.", "Turn down a street"}, []string{"Choose a colour"}},
		"Writing a letter by hand": {[]string{"~ Dear Grandma ~", "I wrote this myself."}, []string{"crossings-out"}},
	} {
		page := visitor.open(visitor.link(farewell, title))
		for _, text := range append(c.has, "Scripted for the demo", "Scripted illustrator") {
			if !strings.Contains(page, text) {
				t.Errorf("%s does not say %q", title, text)
			}
		}
		for _, text := range c.lacks {
			if strings.Contains(page, text) {
				t.Errorf("%s says %q", title, text)
			}
		}
	}
	h.stopDemo(demo, syscall.SIGINT)
}

func TestTheDemoLeavesNothingWhenItsTerminalClosesMidway(t *testing.T) {
	t.Parallel()
	h, demo := startDemo(t)
	demo.log.await(t, "Asks you")
	h.stopDemo(demo, syscall.SIGHUP)
}

func TestTheDemoTakesAFreePortOnlyIfTheUsualOneIsTaken(t *testing.T) {
	first := must(demoCommand{}.listen(t.Context(), "127.0.0.1:0"))
	usual := first.Addr().String()
	second, err := demoCommand{}.listen(t.Context(), usual)
	if err != nil {
		t.Fatal(err)
	}
	defer second.Close()
	first.Close()
	third := must(demoCommand{}.listen(t.Context(), usual))
	defer third.Close()
	if second.URL == first.URL || third.URL != first.URL {
		t.Errorf("the demos are at %s, %s and %s", first.URL, second.URL, third.URL)
	}
}
