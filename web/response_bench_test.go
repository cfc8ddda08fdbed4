package web_test

import (
	"context"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web"
)

const roundTrip = 100 * time.Millisecond

// slowLink passes connections on to a server, with half a round trip of delay each way and a whole one to connect.
func slowLink(b *testing.B, server string) (address string) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	b.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			near, err := listener.Accept()
			if err != nil {
				return
			}
			time.AfterFunc(roundTrip, func() {
				if far, err := net.Dial("tcp", server); err == nil {
					go copyLate(far, near)
					copyLate(near, far)
				}
			})
		}
	}()
	return "http://" + listener.Addr().String()
}

func copyLate(to, from net.Conn) {
	type piece struct {
		bytes []byte
		due   time.Time
	}
	pieces := make(chan piece, 1024)
	go func() {
		defer close(pieces)
		for buffer := make([]byte, 64<<10); ; {
			n, err := from.Read(buffer)
			if err != nil {
				return
			}
			pieces <- piece{slices.Clone(buffer[:n]), time.Now().Add(roundTrip / 2)}
		}
	}()
	for p := range pieces {
		time.Sleep(time.Until(p.due))
		_, _ = to.Write(p.bytes) // the other direction notices a closed connection
	}
	_ = to.Close()
}

// stopwatch times, from the next such event, the end of the first frame in which each condition holds.
// A new ResizeObserver is called after all of a frame's other scripts, so it sees just what will be painted.
// It asks for a frame only after the page has changed: asking for every frame would make each change wait for the next one.
const stopwatch = `window.times = new Promise(resolve => addEventListener(%q, ({timeStamp}) => resolve(Promise.all([%s].map(holds => new Promise(done => {
	const look = () => requestAnimationFrame(() => new ResizeObserver((_, observer) => {
		observer.disconnect();
		if (holds()) scheduler.postTask(() => done(performance.now() - timeStamp), {priority: "user-blocking"});
		else awaitChange();
	}).observe(document.documentElement));
	const awaitChange = () => new MutationObserver((_, observer) => {
		observer.disconnect();
		look();
	}).observe(document, {subtree: true, childList: true, attributes: true, characterData: true});
	look();
})))), {capture: true, once: true}))`

// timedTab drives the benchmark's browser. Its scripts avoid the tests' $, which would lay the page out at every look.
type timedTab struct {
	b   *testing.B
	ctx context.Context
}

func (t timedTab) do(steps ...chromedp.Action[chromedp.Void]) {
	if err := chromedp.Do(t.ctx, steps...); err != nil {
		t.b.Fatal(err)
	}
}

const firstMatch = `const q = selector => document.querySelector(selector);`

func runIn[T any](t timedTab, script string) T {
	result, err := chromedp.Run(t.ctx, chromedp.Evaluate[T](`(async () => {`+firstMatch+script+`})()`, chromedp.EvalAwaitPromise))
	if err != nil {
		t.b.Fatalf("%v in %s", err, script)
	}
	return result
}

func (t timedTab) until(condition string) {
	runIn[bool](t, `while (!(`+condition+`)) await new Promise(go => setTimeout(go, 20)); return true`)
}

// pointAt rests the mouse on an element for as long as a person takes before a click, and gives the click, which lasts as long as a person's.
func (t timedTab) pointAt(selector string) chromedp.Action[chromedp.Void] {
	t.until(fmt.Sprintf(`q(%q) && `+nothingMoves, selector))
	at := runIn[point](t, fmt.Sprintf(`const e = q(%q); e.scrollIntoView({block: "center"}); const box = e.getBoundingClientRect();
		return {X: box.x + box.width / 2, Y: box.y + box.height / 2}`, selector))
	t.do(chromedp.MouseEvent(chromedp.MouseMoved, at.X, at.Y))
	time.Sleep(300 * time.Millisecond)
	button := []chromedp.MouseOption{chromedp.ButtonLeft, chromedp.ClickCount(1)}
	return chromedp.Steps(chromedp.MouseEvent(chromedp.MousePressed, at.X, at.Y, button...), chromedp.Sleep(80*time.Millisecond),
		chromedp.MouseEvent(chromedp.MouseReleased, at.X, at.Y, button...))
}

// timedAction is one thing that a person does. Its conditions are scripts: it shows, it is confirmed, and the board is up to date too.
type timedAction struct {
	event      string
	act        chromedp.Action[chromedp.Void]
	conditions []string
}

// measure reports the medians of an action's times.
func (t timedTab) measure(name string, prepare func(t timedTab, n int) timedAction) {
	t.b.Run(name, func(b *testing.B) {
		t, n := timedTab{b, t.ctx}, 0
		var samples [3][]float64
		for b.Loop() {
			n++
			time.Sleep(time.Second) // past the guards against double clicks and buttons that have just appeared
			action, conditions := prepare(t, n), ""
			for _, condition := range action.conditions {
				conditions += "() => " + condition + ","
			}
			runIn[bool](t, `const stamp = q("#board").dataset.stamp;`+fmt.Sprintf(stopwatch, action.event, conditions)+`; return true`)
			t.do(action.act)
			for i, ms := range runIn[[]float64](t, `return times`) {
				if i > 0 && ms < float64(roundTrip.Milliseconds()) {
					b.Fatalf("%s held after %.0f ms, before the server could have answered", action.conditions[i], ms)
				}
				samples[i] = append(samples[i], ms)
			}
		}
		b.ReportMetric(0, "ns/op")
		trip := float64(roundTrip.Milliseconds())
		for i, unit := range []string{"visible-ms", "confirmed-trips", "board-trips"} {
			if slices.Sort(samples[i]); len(samples[i]) > 0 {
				b.ReportMetric(samples[i][len(samples[i])/2]/[]float64{1, trip, trip}[i], unit)
			}
		}
	})
}

// thousandTasks fills the working columns past the 30 cards that each shows.
func thousandTasks() board.PortableProject {
	project := board.PortableProject{Source: "the benchmark", Columns: []board.PortableColumn{
		{Name: "Backlog", Stage: board.BacklogStage}, {Name: "Ready", Stage: board.ReadyStage}, {Name: "In progress", Stage: board.ActiveStage},
	}}
	for n := range 1000 {
		project.Tasks = append(project.Tasks, board.PortableTask{
			ID: fmt.Sprint(n), Title: fmt.Sprint("Check the figures in chapter ", n), Description: "Compare them with the **source**.",
			Column: project.Columns[n%3].Name, Labels: []string{"report", fmt.Sprint("part-", n%7)},
		})
	}
	return project
}

// BenchmarkResponse times what a person sees in Chromium, far from the server. docs/performance.md has the method.
func BenchmarkResponse(b *testing.B) {
	site := boardtest.New(b, board.Options{})
	site.Project(board.NewProject{Key: "WEB", Name: "Website"})
	ana := site.Person("Ana", board.Admin)
	claude := site.Assistant(ana, account.NewToken{Assistant: "claude"})
	columns := map[string]string{"Backlog": "Backlog", "Ready": "Ready", "In progress": "In progress"}
	must(site.Import(b.Context(), ana.Actor, thousandTasks(), board.Import{Project: "WEB", Columns: columns}))
	for n := range 60 {
		must(site.MoveTask(b.Context(), ana.Actor, board.Move{Task: fmt.Sprint("WEB-", 1000-n), Column: "Done"}))
	}
	must(site.UpdateTask(b.Context(), ana.Actor, board.TaskChange{Task: "WEB-2", AddChecklist: []string{"Draft", "Review"}}))
	server := httptest.NewServer(web.New(web.Options{Board: site.Board, PublicURL: publicURL}))
	b.Cleanup(server.Close)
	b.Cleanup(site.Drain)
	address := slowLink(b, server.Listener.Addr().String())

	ctx, giveUp := context.WithTimeout(b.Context(), time.Hour) // it only ends a hang
	defer giveUp()
	ctx, stop := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.WindowSize(1440, 900),
		chromedp.WSURLReadTimeout(time.Minute), chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true))...)
	defer stop()
	ctx, closeTab := chromedp.NewContext(ctx)
	defer closeTab()
	tab := timedTab{b, ctx}
	tab.do(chromedp.Navigate(address + "/login"))
	must(chromedp.Call(ctx, network.SetCookie, network.SetCookieParams{Name: "docket_session", Value: ana.Session, URL: address}))
	runIn[bool](tab, `localStorage.setItem("proof", `+jsString(ana.Proof)+`); return true`)
	const boardIsNew = `q("#board").dataset.stamp !== stamp`
	onBoard := func(t timedTab, n int) {
		if n == 1 {
			t.do(chromedp.Navigate(address + "/p/WEB?add=Ready"))
			time.Sleep(time.Second) // for the live stream
		}
	}
	inPanel := func(t timedTab, n int) {
		if onBoard(t, n); n == 1 {
			t.do(t.pointAt("#card-WEB-2 h3"))
			t.until(`q("#task:not([inert])")`)
			time.Sleep(time.Second)
		}
	}

	tab.measure("open", func(t timedTab, n int) timedAction {
		if onBoard(t, n); n > 1 {
			t.until(`q("#panel:modal")`)
		}
		t.do(chromedp.KeyEvent(kb.Escape))
		t.until(`location.pathname === "/p/WEB"`)
		return timedAction{"click", t.pointAt(fmt.Sprintf("#card-WEB-%d h3", 1+n%9)), []string{`q("#panel[open] #task:not([inert])")`}}
	})
	lastNumber := 1000
	tab.measure("card", func(t timedTab, n int) timedAction {
		onBoard(t, n)
		lastNumber++
		added := fmt.Sprintf(` && !q(".card.pending") && q("a[href='/t/WEB-%d']")`, lastNumber)
		t.do(t.pointAt(".adding [name=title]"), chromedp.KeyEvent(fmt.Sprint("Card ", n)))
		return timedAction{"keydown", chromedp.KeyEvent(kb.Enter), []string{`q(".card.pending")`, boardIsNew + added}}
	})
	tab.measure("tick", func(t timedTab, n int) timedAction {
		inPanel(t, n)
		ticked := fmt.Sprintf(`q("[role=checkbox]").ariaChecked !== %q`, runIn[string](t, `return q("[role=checkbox]").ariaChecked`))
		return timedAction{"click", t.pointAt("[role=checkbox]"), []string{ticked, ticked + ` && !q("[data-pending]")`, boardIsNew}}
	})
	tab.measure("field", func(t timedTab, n int) timedAction {
		inPanel(t, n)
		value := runIn[string](t, `const menu = q("#task [name=priority]"); menu.focus(); return menu.value === "high" ? "low" : "high"`)
		t.do(chromedp.KeyEvent(value[:1]))
		return timedAction{"keydown", chromedp.KeyEvent(kb.Tab), []string{
			fmt.Sprintf(`q("#task [name=priority]").value === %q`, value), fmt.Sprintf(`q("#set-priority .icon-%s")`, value), boardIsNew,
		}}
	})
	tab.measure("comment", func(t timedTab, n int) timedAction {
		inPanel(t, n)
		text := fmt.Sprint("Comment ", n)
		t.do(t.pointAt("#field-body"), chromedp.KeyEvent(text))
		return timedAction{"click", t.pointAt("#add-comment"), []string{
			`q("#activity .pending")`, fmt.Sprintf(`q(".timeline > :last-child").textContent.includes(%q)`, text), boardIsNew,
		}}
	})
	tab.measure("decision", func(t timedTab, n int) timedAction {
		inPanel(t, n)
		must(site.Ask(b.Context(), claude.Actor, board.NewQuestion{Task: "WEB-2", Kind: board.Approval, Prompt: fmt.Sprint("Publish part ", n, "?")}))
		t.until(`q(".question.open") && q("#card-WEB-2 .asking")`)
		time.Sleep(time.Second)
		return timedAction{"click", t.pointAt(".question.open .decision .primary"), []string{`q(".decision [data-pending]")`, `!q(".question.open")`, boardIsNew}}
	})
}
