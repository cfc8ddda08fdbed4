package web_test

import (
	"cmp"
	"database/sql"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/board"
	"docket/board/account"
	"docket/board/boardtest"
	"docket/web"
)

// foundForm is a form with one of its buttons pressed.
type foundForm struct {
	// kind is the same for forms that differ only in which task or question they are about.
	kind   string
	tab    tab
	action string
	values url.Values
}

var subjectInPath = regexp.MustCompile(`^/(t|q|decisions|comments)/[^/]+|\?.*`)

// acceptable holds what to type where just any word would be refused.
var acceptable = map[string]string{
	"schema": `{"type": "object"}`, "parent": "",
	"budget": "100", "email": "new@example.com", "current": boardtest.Password, "password": boardtest.Password, "project_key": "NEW", "add_blocker": "WEB-1",
	"address": "https://hooks.example.com/typed", "due": "", "to": "", "assignee": "", "limit": "", "task": "", "project": "", "invitation": "",
	"add_link": "https://example.com/typed", "repository": "octo/typed", "result_schema": "{}",
	"confirm_key": "WEB",
}

func sendsItsForm(e element) bool {
	return e.Data == "button" && !e.has("type") && !e.has("disabled") && !e.has("formmethod")
}

// formsOf fills in every form of a page that posts without a file.
func formsOf(p page) (forms []foundForm) {
	for _, form := range p.all(func(e element) bool { return e.get("method") == "post" && !e.has("enctype") }) {
		values, action := form.fields(), form.get("action")
		for _, field := range form.all(func(e element) bool { return e.has("name") && e.Data != "button" }) {
			name := field.get("name")
			typed, known := acceptable[name]
			switch {
			case values.Get(name) != "" || field.get("type") == "checkbox" || field.get("type") == "hidden":
			case field.Data == "select":
				options := field.all(func(e element) bool { return e.Data == "option" })
				values.Set(name, options[min(1, len(options)-1)].get("value"))
			case field.get("type") == "radio":
				values.Set(name, field.get("value"))
			case field.get("type") == "date" || field.get("type") == "number":
			case known:
				values.Set(name, typed)
			default:
				values.Set(name, "typed")
			}
		}
		switch {
		case action == "/login":
			values.Set("email", "ana@example.com")
		case values.Get("kind") == "email":
			values.Set("address", "other@example.com")
		case form.get("id") == "bulk":
			values = typing("form_key", values.Get("form_key"), "task", "WEB-1", "priority", "high")
		}
		for _, button := range form.all(sendsItsForm) {
			pressed, name := maps.Clone(values), button.get("name")
			if name != "" {
				pressed.Set(name, button.get("value"))
			}
			label := cmp.Or(name, button.get("aria-label"), squeeze(button.text()))
			if name == "act" || name == "decision" {
				label = button.get("value")
			}
			forms = append(forms, foundForm{subjectInPath.ReplaceAllString(action, "$1") + " " + label, p.tab, action, pressed})
		}
	}
	return forms
}

// doubleClick sends a form again while its first reply is still on the way, to a copy of the board.
// It returns the first reply.
func (s *site) doubleClick(t *testing.T, database []byte, f foundForm) page {
	path := filepath.Join(t.TempDir(), "copy.db")
	check(os.WriteFile(path, database, 0o600))
	copied := &site{Board: boardtest.New(t, board.Options{Path: path, SignOn: s.Accounts.SignOn()}), t: t, public: s.public, adjust: s.adjust, sent: s.sent}
	copied.serve("127.0.0.1:0")
	defer copied.stop()
	f.tab.site = copied
	if strings.Contains(f.action, "/test?") {
		f.tab = f.tab.with("Docket-Script", "1") // or the reply would wait for a delivery
	}

	var second page
	var secondChanged bool
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		held := httptest.NewRecorder()
		copied.server.Config.Handler.ServeHTTP(held, r)
		secondChanged = copied.Changes(func() { second = f.tab.post(f.action, f.values) })
		maps.Copy(w.Header(), held.Header())
		w.WriteHeader(held.Code)
		_, _ = held.Body.WriteTo(w)
	}))
	slowTab := f.tab
	slowTab.site = &site{Board: copied.Board, t: t, url: slow.URL, public: s.public}
	first := slowTab.post(f.action, f.values)
	slow.Close()
	if first.status >= http.StatusBadRequest {
		return first
	}
	if secondChanged {
		t.Error("the second click changed the board too")
	}
	if second.status != first.status || second.location() != first.location() || second.withoutKeys() != first.withoutKeys() ||
		!slices.Equal(second.header["Set-Cookie"], first.header["Set-Cookie"]) {
		t.Errorf("the first click got %d %s, and the second another reply: %d %s", first.status, first.location(), second.status, cmp.Or(second.alert(), second.location()))
	}
	return first
}

// doubleClickAll tries forms of each kind until one is accepted, and then the forms of the page that it replies with.
func (s *site) doubleClickAll(pages ...page) (kinds []string) {
	boardtest.OnlyOnSQLite(s.t, "each form gets a copy of a running board's file")
	path := filepath.Join(s.t.TempDir(), "start.db")
	db := must(sql.Open("sqlite3", s.Path))
	defer db.Close()
	must(db.Exec(`VACUUM INTO $1`, path))
	database := must(os.ReadFile(path))

	refusals := map[string]string{}
	for ; len(pages) > 0; pages = pages[1:] {
		for _, f := range formsOf(pages[0]) {
			if f.values.Get("form_key") == "" {
				s.t.Errorf("%s: the form %s has no key", pages[0].path, f.kind)
			}
			if slices.Contains(kinds, f.kind) {
				continue
			}
			s.t.Run(f.kind, func(t *testing.T) {
				reply := s.doubleClick(t, database, f)
				if reply.status >= http.StatusBadRequest {
					refusals[f.kind] = reply.alert()
					return
				}
				delete(refusals, f.kind)
				kinds = append(kinds, f.kind)
				if reply.one(attr("name", "confirmed")).Data != "" {
					reply.tab = f.tab
					pages = append(pages, reply)
				}
			})
		}
	}
	for kind, refusal := range refusals {
		s.t.Errorf("%s was never accepted, so it is untested: %s", kind, refusal)
	}
	return kinds
}

func TestEveryFormThatIsSentTwiceTakesEffectOnce(t *testing.T) {
	m := newCompany(t, account.SignOn{})
	ctx := t.Context()
	for _, name := range []string{"Vera", "Omar", "Dora"} {
		m.Person(name, board.Member)
	}
	must(m.Accounts.SignIn(ctx, account.Credentials{Email: m.ana.Email, Password: boardtest.Password})) // another browser to sign out
	check(m.Accounts.UpdatePerson(ctx, m.ana.Actor, "dora@example.com", account.PersonChange{Disabled: new(true)}))
	m.link("vera@example.com")
	m.furnish("WEB", "word")
	invitation := must(m.Accounts.Invite(ctx, m.ana.Actor, "ivy@example.com", board.Member))
	reset := must(m.Accounts.NewResetLink(ctx, m.ana.Actor, "omar@example.com"))

	pages := []page{m.stranger().get("/login"), m.stranger().get("/join?link=" + invitation.Secret), m.stranger().get("/reset?link=" + reset.Secret)}
	for _, person := range []string{"vera", "omar", "dora"} {
		pages = append(pages, m.tab.get("/people/manage?email="+person+"@example.com"))
	}
	crawled := m.tab.crawl("/p/WEB", "/people/manage?email=vera@example.com", "/people/revoke-reset?email=omar@example.com")
	for _, path := range slices.Sorted(maps.Keys(crawled)) {
		pages = append(pages, crawled[path])
	}
	kinds := m.doubleClickAll(pages...)
	if len(kinds) < 60 {
		t.Errorf("too few forms were found:\n%s", strings.Join(kinds, "\n"))
	}
}

func TestTheFirstRunFormThatIsSentTwiceTakesEffectOnce(t *testing.T) {
	s := newSiteAt(t, publicURL)
	if kinds := s.doubleClickAll(s.stranger().get(web.SetupPath(must(s.Accounts.NewSetupSecret(t.Context()))))); len(kinds) != 1 {
		t.Errorf("the forms were %q", kinds)
	}
}

func TestAConsentThatIsSentTwiceGivesOneCode(t *testing.T) {
	a := newAuthority(t, nil)
	consent := a.tab.get(a.request())
	if first, second := a.allow(consent), a.allow(consent); first != second {
		t.Errorf("the codes are %s and %s", first, second)
	}
}

func TestAnUploadOrImportThatIsSentTwiceAddsItsContentOnce(t *testing.T) {
	m := newTeam(t)
	m.add(board.NewTask{Title: "Plan"})
	for range 2 {
		m.tab.upload("/t/WEB-1/attachments", "notes.txt", "Hello").is(http.StatusSeeOther)
		m.tab.importing(plan, typing("project", "WEB", "act", "import")).shows("Imported into WEB")
	}
	m.tab.get("/p/WEB/list").shows("WEB-3").lacks("WEB-4")
	if files := m.task("WEB-1").Attachments; len(files) != 1 {
		t.Errorf("the files are %v", files)
	}
}
