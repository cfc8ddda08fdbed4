package board

import (
	"cmp"
	"maps"
	"slices"

	"docket/board/account"
	"docket/board/internal/refusal"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// PersonMatch says who one of a file's people is here.
type PersonMatch struct {
	// From is their key in [Import.People]: the email address in the file, or else the name.
	From string `json:"from"`
	Name string `json:"name"`
	// To is the email address of their account. It is empty if they have none: only their name is then shown.
	To string `json:"to,omitempty"`
}

// importedPeople maps the people in a file to rows of the table actors. Somebody without an account gets a stand-in: a
// placeholder row that shows their name and cannot sign in or act.
type importedPeople struct {
	*tx
	accounts map[string]account.Person // by [PortableWho.String]
	rows     map[PortableWho]store.RowID
}

func (w PortableWho) cleaned() PortableWho {
	line := func(text string, limit int) string { return textutil.OneLine(textutil.Excerpt(cleanText(text), limit)) }
	w = PortableWho{line(w.Name, refusal.MaxName), textutil.EmailKey(line(w.Email, 254)), line(w.Assistant, refusal.MaxName)}
	if w.Name == "" && (w.Email != "" || w.Assistant != "") {
		w.Name = cmp.Or(textutil.Excerpt(w.Email, refusal.MaxName), "Somebody")
	}
	return w
}

// peopleList holds people as a file names them, each once, in the order in which they turn up.
type peopleList struct {
	all  []PortableWho
	seen map[PortableWho]bool
}

func (l *peopleList) add(whos ...PortableWho) {
	if l.seen == nil {
		l.seen = map[PortableWho]bool{{}: true}
	}
	for _, w := range whos {
		if !l.seen[w] {
			l.seen[w], l.all = true, append(l.all, w)
		}
	}
}

// addFrom adds the people whom a task names.
func (l *peopleList) addFrom(n *importedTask) {
	l.add(n.Assignee, n.CreatedBy, cmp.Or(n.Claim, new(PortableClaim)).By)
	for _, c := range n.Comments {
		l.add(c.By)
		for _, to := range c.To {
			l.add(to.PortableWho)
		}
	}
	for _, o := range n.Outcomes {
		l.add(o.By)
	}
	for _, r := range n.Runs {
		l.add(r.By)
	}
	for _, q := range n.Questions {
		l.add(q.AskedBy, q.Owner, q.AnsweredBy, q.RelayedBy)
		l.add(q.To...)
		for _, a := range q.Approvals {
			l.add(a.By)
		}
		l.add(n.asDecision(q).named()...)
	}
	for _, f := range n.Attachments {
		l.add(f.By)
	}
	for _, e := range n.History {
		l.add(e.By)
	}
}

// namedPeople lists the people whom everything that is new names.
func (im *importer) namedPeople() []PortableWho {
	var l peopleList
	if im.report.NewProject {
		for _, m := range im.from.Members {
			l.add(m.PortableWho)
		}
		l.add(cmp.Or(im.from.Policy, new(PortablePolicy)).Approvers...)
		for _, e := range im.from.History {
			l.add(e.By)
		}
	}
	for _, s := range im.newSchedules {
		l.add(s.Owner)
	}
	for _, v := range im.newViews {
		l.add(v.Owner, v.Assignee)
	}
	for _, t := range im.newTemplates {
		for _, s := range t.Steps {
			l.add(s.AssignedTo)
		}
	}
	l.add(im.namedOnTasks.all...)
	for _, d := range im.newDecisions {
		l.add(d.named()...)
	}
	for i, w := range l.all {
		l.all[i] = w.cleaned()
	}
	return l.all
}

// planPeople matches the file's people to accounts, by email address. Somebody from another program who has no address is
// matched by name, if exactly one person here has it. [Import.People] overrides both.
func (im *importer) planPeople() error {
	team, err := account.People(im.Tx, true)
	if err != nil {
		return err
	}
	byEmail, byName := map[string]account.Person{}, map[string][]account.Person{}
	for _, p := range team {
		byEmail[p.Email], byName[textutil.NameKey(p.Name)] = p, append(byName[textutil.NameKey(p.Name)], p)
	}
	// A name that an assistant also has is ambiguous, so it matches nobody.
	assistants, err := sqldb.Values[string](im.SQL, `SELECT name_key FROM actors WHERE owner_id IS NOT NULL AND stand_in_email IS NULL`)
	if err != nil {
		return err
	}
	for _, key := range assistants {
		delete(byName, key)
	}
	asked := map[string]string{}
	for from, to := range im.how.People {
		if _, ok := byEmail[textutil.EmailKey(to)]; !ok && to != "" {
			return NotFound.Errorf("Nobody here has the address %s. Add them first.", textutil.Quote(to))
		}
		asked[textutil.NameKey(from)] = textutil.EmailKey(to)
	}
	im.people, im.report.People = &importedPeople{im.tx, map[string]account.Person{}, map[PortableWho]store.RowID{}}, []PersonMatch{}
	unused := maps.Clone(asked)
	for _, w := range im.namedPeople() {
		if _, seen := im.people.accounts[w.String()]; seen || w.Name == "" {
			continue
		}
		person := byEmail[w.Email]
		if namesakes := byName[textutil.NameKey(w.Name)]; w.Email == "" && len(namesakes) == 1 && !im.isExport {
			person = namesakes[0]
		}
		for _, key := range []string{textutil.NameKey(w.Name), textutil.NameKey(w.Email)} {
			if to, ok := asked[key]; ok {
				person = byEmail[to]
				delete(unused, key)
			}
		}
		if to, ok := im.how.People[w.String()]; ok { // two of the file's people may differ only in letter case
			person = byEmail[textutil.EmailKey(to)]
		}
		im.people.accounts[w.String()] = person
		im.report.People = append(im.report.People, PersonMatch{w.String(), w.Name, person.Email})
	}
	if len(unused) > 0 && im.report.AlreadyThere+im.report.Deleted == 0 {
		return Invalid.Errorf("The file names nobody called %s. A dry run lists its people.",
			textutil.Quote(slices.Min(slices.Collect(maps.Keys(unused)))))
	}
	return nil
}

// id returns the row of a person or an assistant, and makes a stand-in if there is none. It is zero for nobody.
func (r *importedPeople) id(given PortableWho) (id store.RowID, err error) {
	if id, ok := r.rows[given]; ok {
		return id, nil
	}
	switch w := given.cleaned(); {
	case w.Name == "":
	case w.Assistant != "":
		id, err = r.assistant(w)
	case r.accounts[w.String()].ID != 0:
		id = r.accounts[w.String()].ID
	default:
		id, err = account.StandIn(r.Tx, w.Name, w.Email)
	}
	r.rows[given] = id
	return id, err
}

// assistant finds the owner's assistant of that name, or makes a disabled stand-in for it. An outside agent never
// matches, since it could then read the tasks that the file credits to its name.
func (r *importedPeople) assistant(w PortableWho) (store.RowID, error) {
	owner, err := r.id(PortableWho{Name: w.Name, Email: w.Email})
	if err != nil {
		return 0, err
	}
	id, err := r.QueryID(`SELECT id FROM actors WHERE name_key = $1 AND owner_id = $2 AND id <> owner_id AND NOT submit_only
		ORDER BY stand_in_email IS NOT NULL LIMIT 1`,
		textutil.NameKey(w.Assistant), owner)
	if id != 0 || err != nil {
		return id, err
	}
	return r.QueryID(`INSERT INTO actors (name, name_key, owner_id, stand_in_email, disabled_at, created_at) VALUES ($1, $2, $3, '', $4, $4) RETURNING id`,
		w.Assistant, textutil.NameKey(w.Assistant), owner, r.Now)
}
