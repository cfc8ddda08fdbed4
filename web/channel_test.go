package web_test

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"docket/board"
	"docket/board/notify"
	"docket/web"
)

const (
	ownChannels     = "/account/notifications"
	projectChannels = "/p/WEB/settings/notifications"
)

// suggestedTopic is different on every load.
var suggestedTopic = regexp.MustCompile(`https://ntfy\.sh/docket-[a-z2-7]{20}`)

// channel adds one of Ana's own, if project is empty.
func (m *team) channel(project string, kind notify.ChannelKind, address string) notify.Channel {
	return must(m.Notifications.AddChannel(m.t.Context(), m.ana.Actor, notify.NewChannel{Project: project, Kind: kind, Address: address}))
}

func (m *team) channels(project string) []notify.Channel {
	return must(m.Notifications.Channels(m.t.Context(), m.ana.Actor, project))
}

// report stands in for a sender, and dials nothing.
func (m *team) report(r notify.Report) {
	for _, d := range must(m.Notifications.TakeDeliveries(m.t.Context(), 0)) {
		check(m.Notifications.ReportDelivery(m.t.Context(), d, r))
	}
}

// furnishChannels gives Ana and a project a channel of each kind: one with a delivery, and one with an error that is to be retried.
func (m *team) furnishChannels(project, word string) {
	channels := []notify.Channel{
		m.channel("", notify.EmailChannel, word+"@example.com"), m.channel("", notify.NtfyChannel, "https://ntfy.example.com/"+word),
		m.channel(project, notify.SlackChannel, "https://slack.example.com/"+word), m.channel(project, notify.WebhookChannel, "https://"+word+".example.com/hook"),
	}
	for i, c := range channels {
		if c.State == notify.ChannelActive { // the email address is sent its confirmation link instead
			check(m.Notifications.TestChannel(m.t.Context(), m.ana.Actor, c.ID))
		}
		m.report([]notify.Report{{}, {Error: "HTTP 503: " + strings.Repeat(word, 40), RetryAfter: time.Minute}}[i%2])
	}
}

// receiver starts a server on loopback, and the real sender. From then on, no channel may have another address.
func (m *team) receiver(answer http.HandlerFunc) string {
	server := httptest.NewServer(answer)
	m.t.Cleanup(server.Close)
	ctx, stop := context.WithCancel(m.t.Context())
	var sender sync.WaitGroup
	sender.Go(func() {
		notify.Run(ctx, m.Notifications, notify.Options{PublicURL: m.public, Allowed: []netip.Prefix{netip.MustParsePrefix("127.0.0.1/32")}})
	})
	m.t.Cleanup(func() {
		stop()
		sender.Wait()
	})
	return server.URL
}

func TestAViewerAddsAndRemovesChannelsOfTheirOwn(t *testing.T) {
	m := newTeam(t)
	list := m.as(m.Person("Vera", board.Viewer)).get("/account").click("Set up notifications").shows("questions for you", "None yet")
	list = list.press("Add email", nil).follow().shows("The channel is added", "vera@example.com", "Nothing has been sent yet")
	list = list.press("Add ntfy", typing("address", "https://vera:hunter2@ntfy.example.com/push/a-long-topic?auth=hunter2")).
		is(http.StatusOK).shows("a-long-topic", "https://ntfy.example.com/push.").lacks("hunter2").click("Done")
	list.shows("Channels 2", "https://ntfy.example.com/…opic").lacks("a-long-topic", "hunter2")
	m.tab.get(ownChannels).lacks("vera@example.com", "ntfy.example.com")

	var prompt page
	m.staysUnchanged(func() { prompt = list.openRow("Remove Email vera@example.com") })
	prompt.press("Remove channel", nil).follow().shows("The channel is removed", "Channels 1")
	prompt.press("Remove channel", typing("form_key", "another tab's")).is(http.StatusNotFound).shows("no such channel", "Channels 1")
}

func TestTheSuggestedTopicIsNewEachTimeAndWillDo(t *testing.T) {
	m := newTeam(t)
	first, second := m.tab.get(ownChannels), m.tab.get(ownChannels)
	suggested := suggestedTopic.FindString(first.body)
	if suggested == suggestedTopic.FindString(second.body) {
		t.Errorf("%q was suggested twice", suggested)
	}
	if topic := first.press("Add ntfy", nil).is(http.StatusOK).one(attr("id", "topic")).text(); "https://ntfy.sh/"+topic != suggested {
		t.Errorf("%s was added as %q", suggested, topic)
	}
}

func TestAServerWithoutMailNamesItsFlagInPlaceOfTheForm(t *testing.T) {
	m := newTeam(t)
	m.tab.get(ownChannels).shows("Add email").lacks("--smtp")
	m.serveWith(func(o *web.Options) { o.Mail = false })
	m.tab.get(ownChannels).shows("Whoever runs Docket can start it with --smtp", "Add ntfy").lacks("Add email")
}

func TestOnlyALoopbackAddressIsSaidNotToOpenOnAPhone(t *testing.T) {
	for public, local := range map[string]bool{
		"http://127.0.0.1:7070": true, "http://[::1]:7070": true, "http://LocalHost": true, "http://docket.localhost": true,
		"http://192.168.1.5:7070": false, "http://localhost.example.com": false, "http://notlocalhost": false,
	} {
		t.Run(public, func(t *testing.T) {
			s := newSiteAt(t, public)
			s.Project(board.NewProject{Key: "WEB"})
			ana := s.as(s.Person("Ana", board.Admin))
			for _, path := range []string{ownChannels, projectChannels} {
				if p := ana.get(path).is(http.StatusOK); local {
					p.shows(public, "will not open on a phone", "--public-url")
				} else {
					p.lacks("--public-url")
				}
			}
		})
	}
}

func TestARefusedAddressStaysInItsOwnFormWithTheReason(t *testing.T) {
	m := newTeam(t)
	m.channel("WEB", notify.SlackChannel, "https://slack.example.com/taken")
	for _, c := range []struct {
		path, kind, button, address string
		status                      int
		says                        string
	}{
		{ownChannels, "email", "Add email", "a@example.com, b@example.com", 400, "one email address"},
		{ownChannels, "ntfy", "Add ntfy", "https://ntfy.example.com/two words", 400, "End the address with a topic"},
		{projectChannels, "slack", "Add Slack", "https://slack.example.com/taken", 409, "already here"},
		{projectChannels, "webhook", "Add webhook", "example.com/hook", 400, "starting with https://"},
	} {
		var p page
		m.staysUnchanged(func() { p = m.tab.get(c.path).press(c.button, typing("address", c.address)).is(c.status) })
		form := p.one(func(e element) bool { return e.Data == "form" && e.fields().Get("kind") == c.kind })
		if form.fields().Get("address") != c.address || !strings.Contains(form.text(), c.says) || strings.Count(p.body, `value="`+c.address) != 1 {
			t.Errorf("the %s form holds %v and says %q", c.kind, form.fields(), form.text())
		}
	}
	m.tab.post(ownChannels, typing("kind", "webhook", "address", "https://example.com")).is(http.StatusBadRequest).shows("kind of channel")
}

func TestAWebhooksSecretIsShownOnceAndIsInNoAddress(t *testing.T) {
	m := newTeam(t)
	added := m.tab.get("/p/WEB/settings/access").one(attr("aria-label", "Settings")).one(named("a", "Notifications"))
	p := m.tab.get(added.get("href")).press("Add webhook", typing("address", "https://example.com/hook")).is(http.StatusOK)
	shown := p.one(attr("id", p.one(named("button", "Copy")).get("data-copy"))).text()
	check(m.Notifications.TestChannel(t.Context(), m.ana.Actor, m.channels("WEB")[0].ID))
	if signs := must(m.Notifications.TakeDeliveries(t.Context(), 0))[0].Secret; shown != signs || strings.Count(p.body, "whsec_") != 1 {
		t.Errorf("the page shows %q, %d times, and requests are signed with %q", shown, strings.Count(p.body, "whsec_"), signs)
	}
	for _, later := range m.tab.crawl(projectChannels) {
		later.lacks("whsec_")
	}
}

func TestTheReminderTimeIsSavedOrTurnedOffAndNeverByMistake(t *testing.T) {
	m := newTeam(t)
	stored := func(want time.Duration) {
		t.Helper()
		if got := must(m.ReminderTime(t.Context(), m.ana.Actor, "WEB")); got != want {
			t.Errorf("the reminder comes after %s, want %s", got, want)
		}
	}
	form := m.tab.get(projectChannels)
	for _, option := range form.all(func(e element) bool { return e.Data == "option" && e.Parent.Data == "select" }) {
		typed := typing("reminder", option.get("value"))
		form.press("Save reminder", typed).follow().shows("The reminder is saved").keeps(typed)
	}
	stored(30 * 24 * time.Hour)
	for typed, says := range map[string]string{"": "could not be read", "soon": "could not be read", "59s": "1 minute to 30 days", "721h": "1 minute to 30 days"} {
		m.staysUnchanged(func() { form.press("Save reminder", typing("reminder", typed)).is(http.StatusBadRequest).shows(says) })
	}
	check(m.SetReminderTime(t.Context(), m.ana.Actor, "WEB", 90*time.Minute))
	m.tab.get(projectChannels).shows("90 minutes").press("Save reminder", nil).follow()
	stored(90 * time.Minute)
	form = m.tab.get(projectChannels)
	form.press("Save reminder", typing("reminder", form.one(named("option", "Off")).get("value"))).follow()
	stored(0)
}

func TestAChannelShowsItsDeliveriesErrorsAndNextTry(t *testing.T) {
	m := newTeam(t)
	m.channel("", notify.EmailChannel, m.ana.Email)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "One?"})
	m.report(notify.Report{})
	m.Clock.Advance(10 * time.Minute)
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Two?"})
	m.ask(board.NewQuestion{Kind: board.Text, Prompt: "Three?"})
	m.tab.get(ownChannels).shows("2 waiting to be sent", "Question delivered · 10 min ago").lacks("next try")
	m.report(notify.Report{Error: "The mailbox is full.", RetryAfter: 5 * time.Minute})
	m.tab.get(ownChannels).shows("2 waiting to be sent · next try in 5 min", "2 notifications not delivered · just now", "The mailbox is full.", "1 earlier").
		openRow("Remove Email ana@example.com").shows("2 notifications still waiting")
}

func TestWithoutScriptsThePageAfterATestShowsItsResult(t *testing.T) {
	m := newTeam(t)
	address := m.receiver(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/broken" {
			http.Error(w, "no_service", http.StatusNotFound)
		}
	})
	m.tab.get(ownChannels).press("Add ntfy", typing("address", address+"/topic")).press("Send test", nil).
		follow().shows("Test delivered").lacks("waiting to be sent")
	m.tab.get(projectChannels).press("Add Slack", typing("address", address+"/broken")).follow().press("Send test", nil).
		follow().shows("Test not delivered", "HTTP 404: no_service", "1 waiting to be sent · next try")
}

func TestATestsResultAppearsByItselfAndTakesNothingTyped(t *testing.T) {
	m := newTeam(t)
	statuses := make(chan int, 1)
	m.channel("WEB", notify.WebhookChannel, m.receiver(func(w http.ResponseWriter, r *http.Request) {
		must(io.ReadAll(r.Body)) // or the server would not notice the sender leave
		select {
		case status := <-statuses:
			w.WriteHeader(status)
		case <-r.Context().Done():
		}
	}))
	ana := m.browse(m.ana, projectChannels)
	ana.until(`window.notReloaded = true`)
	ana.click("#slack-address", "")
	ana.keys("https://half")
	ana.click(".channel button", "Send test")
	ana.sees(".channel", "1 waiting to be sent")
	statuses <- http.StatusBadGateway
	ana.sees(".channel", "HTTP 502")
	ana.sees(".channel", "next try")

	statuses <- http.StatusOK
	m.Clock.Advance(5 * time.Second)
	ana.sees(".channel [role=status]", "Test delivered")
	ana.until(`!$(".channel", "waiting") && window.notReloaded`)
	ana.focuses(".channel button")
	ana.holds("#slack-address", "https://half")
}

func TestMarkupInAddressesAndReceiversErrorsStaysText(t *testing.T) {
	m := newTeam(t)
	address := m.receiver(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, markup, http.StatusInternalServerError) })
	for _, added := range []page{
		m.tab.post(ownChannels, typing("kind", "ntfy", "address", address+"/"+markup+"/topic")),
		m.tab.post(projectChannels, typing("kind", "webhook", "address", address+"/"+markup)),
	} {
		staysText(t, added.is(http.StatusOK).press("Send test", nil).follow())
	}
	staysText(t, m.tab.post(ownChannels, typing("kind", "ntfy", "address", address+"/"+markup+"/other")))

	for path, kind := range map[string]string{ownChannels: "email", projectChannels: "slack"} {
		staysText(t, m.tab.post(path, typing("kind", kind, "address", markup)).is(http.StatusBadRequest).shows("Send test"))
	}
}

func TestMarkupInAHostsNameStaysText(t *testing.T) {
	const address = `https://"'><script>x()<script>`
	m := newTeam(t)
	added := m.tab.post(projectChannels, typing("kind", "webhook", "address", address))
	list := added.click("Done")
	for _, p := range []page{added, list, list.openRow("Remove Webhook " + address + "/…")} {
		if p.shows(address); strings.Contains(p.body, "<script>") {
			t.Errorf("%s holds the markup", p.path)
		}
	}
}
