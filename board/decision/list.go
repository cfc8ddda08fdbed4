package decision

import (
	"cmp"
	"context"
	"time"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// excerptLength is how many characters of its action a decision has in a list.
const excerptLength = 200

// Permissions says whether a list holds permission prompts. The zero value lists them with the rest.
type Permissions string

// The other two ways to list permission prompts.
const (
	WithoutPermissions Permissions = "without"
	OnlyPermissions    Permissions = "only"
)

// Filter says which decisions to list. Its zero fields match all.
type Filter struct {
	Project     string
	Kind        Kind
	State       State
	Permissions Permissions
	// DecidedBy and AskedBy are addresses or names. DecidedBy also finds whoever gave one of several approvals, and a person's
	// AskedBy what their assistants asked.
	DecidedBy, AskedBy string
	// From and To are the first and last days of ending, as 2026-12-31, in the caller's time zone.
	From, To string
}

// Listed is a decision without its long texts. Of its Text it has only the Prompt.
type Listed struct {
	Decision
	// Excerpt is the start of the action: as approved, or else as proposed.
	Excerpt string
	// Reason is the start of why it was withdrawn, if it was.
	Reason string
}

// People are those by whom decisions can be filtered, in order of name.
type People struct{ Deciders, Askers []store.Who }

var newestFirst = store.Listing{From: "decisions d", Order: []string{"d.ended_at", "d.id"}, NewestFirst: true}

// List returns a page of the decisions that the actor sees, newest first.
func (svc *Service) List(ctx context.Context, a store.Actor, f Filter, p store.Paging) (store.Page[Listed], error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (store.Page[Listed], error) {
		w, err := f.condition(tx)
		if err != nil {
			return store.Page[Listed]{}, err
		}
		return store.PageOf(tx, newestFirst, w, p, func(id store.RowID) (Listed, error) { return loadListed(tx, id) })
	})
}

func loadListed(tx *store.Tx, id store.RowID) (l Listed, err error) {
	l.Decision, err = loadWithoutText(tx, id)
	if err != nil {
		return l, err
	}
	if l.State == Withdrawn {
		if err := tx.Row(`SELECT substr(note, 1, $1) FROM decisions WHERE id = $2`, excerptLength, id).Scan(&l.Reason); err != nil {
			return l, err
		}
	}
	table, row := "questions", l.QuestionID
	if l.hasOwnText() {
		table, row = "decisions", id
	}
	err = tx.Row(`SELECT prompt, substr(COALESCE(edited, exact_action), 1, $1) FROM `+table+` WHERE id = $2`,
		excerptLength, row).Scan(&l.Prompt, &l.Excerpt)
	return l, err
}

// Walk calls visit with each decision of a list, whole and newest first. It holds one at a time.
type Walk func(visit func(Decision) error) error

// Export gives use a [Walk] of all that match a filter. Each walk reads the same snapshot, and a database connection is held
// until use returns.
func (svc *Service) Export(ctx context.Context, a store.Actor, f Filter, use func(Walk) error) error {
	return svc.store.InTx(ctx, a, store.LongRead, func(tx *store.Tx) error {
		w, err := f.condition(tx)
		if err != nil {
			return err
		}
		ids, err := tx.QueryIDs(`SELECT d.id FROM decisions d`+w.String()+`ORDER BY d.ended_at DESC, d.id DESC`, w.Args...)
		if err != nil {
			return err
		}
		return use(func(visit func(Decision) error) error { return walk(ctx, tx, ids, visit) })
	})
}

func walk(ctx context.Context, tx *store.Tx, ids []store.RowID, visit func(Decision) error) error {
	return sliceutil.ForEach(ids, func(id store.RowID) error {
		d, err := load(tx, id)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		return visit(d)
	})
}

// People lists who has decided and who has asked, in the projects that a person sees. It includes people who have left.
func (svc *Service) People(ctx context.Context, a store.Actor) (People, error) {
	return store.InTxResult(ctx, svc.store, a, store.Read, func(tx *store.Tx) (p People, err error) {
		if err := tx.Me.MustBePerson("list who has decided"); err != nil {
			return p, err
		}
		w, err := inScope(tx, "", "d")
		if err != nil {
			return p, err
		}
		// The query is true of an actor a who has a part in some decision d.
		actors := func(query string) ([]store.Who, error) {
			return sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery+` WHERE EXISTS (`+query+`) ORDER BY a.name_key, a.id`, w.Args...)
		}
		p.Deciders, err = actors(`SELECT 1 FROM decisions d` + w.String() + `AND d.ended_by = a.id
			UNION ALL SELECT 1 FROM decision_approvals v CROSS JOIN decisions d` + w.String() + `AND v.person_id = a.id AND d.id = v.decision_id`)
		if err != nil {
			return p, err
		}
		p.Askers, err = actors(`SELECT 1 FROM actors s CROSS JOIN decisions d` + w.String() + `AND a.id IN (s.id, s.owner_id) AND d.asked_by = s.id`)
		return p, err
	})
}

func (f Filter) check() error {
	return cmp.Or(
		checkIfSet("kind", f.Kind, kinds...),
		checkIfSet("outcome", f.State, states...),
		checkIfSet("choice of permission prompts", f.Permissions, WithoutPermissions, OnlyPermissions),
	)
}

func checkIfSet[T ~string](what string, value T, allowed ...T) error {
	if value == "" {
		return nil
	}
	return refusal.CheckOneOf(what, value, allowed...)
}

func (f Filter) condition(tx *store.Tx) (*sqldb.Where, error) {
	if err := f.check(); err != nil {
		return nil, err
	}
	w, err := inScope(tx, f.Project, "d")
	if err != nil {
		return nil, err
	}
	if f.Kind != "" {
		w.And(`d.kind = ?`, f.Kind)
	}
	if f.State != "" {
		w.And(`d.state = ?`, f.State)
	}
	if f.Permissions != "" {
		w.And(`d.permission = ?`, f.Permissions == OnlyPermissions)
	}
	if err := f.addPeople(tx, w); err != nil {
		return nil, err
	}
	return w, f.addDays(tx, w)
}

// addPeople does not refuse a name that nobody has, which would tell an outsider who exists. It only matches nothing.
func (f Filter) addPeople(tx *store.Tx, w *sqldb.Where) error {
	if f.DecidedBy == "" && f.AskedBy == "" {
		return nil
	}
	everybody, err := sqldb.All(tx.SQL, store.ScanWho, store.WhoQuery)
	if err != nil {
		return err
	}
	named := func(name string) map[store.RowID]bool {
		ids, key := map[store.RowID]bool{}, textutil.NameKey(name)
		for _, who := range everybody {
			ids[who.ID] = textutil.NameKey(who.Address()) == key || textutil.NameKey(who.Name) == key
		}
		return ids
	}
	deciders, askers := named(f.DecidedBy), named(f.AskedBy)
	var decidedBy, askedBy []store.RowID
	for _, who := range everybody {
		if deciders[who.ID] {
			decidedBy = append(decidedBy, who.ID)
		}
		if askers[who.ID] || askers[who.PersonID] {
			askedBy = append(askedBy, who.ID)
		}
	}
	if f.DecidedBy != "" {
		w.And(sqldb.Among(w, tx.Unindexed("d.ended_by"), decidedBy) + ` OR EXISTS (
			SELECT 1 FROM decision_approvals v WHERE v.decision_id = d.id AND ` + sqldb.Among(w, "v.person_id", decidedBy) + `)`)
	}
	if f.AskedBy != "" {
		sqldb.In(w, "d.asked_by", askedBy)
	}
	return nil
}

func (f Filter) addDays(tx *store.Tx, w *sqldb.Where) error {
	for _, end := range []struct {
		day, condition string
		daysLater      int
	}{{f.From, `d.ended_at >= ?`, 0}, {f.To, `d.ended_at < ?`, 1}} {
		if end.day == "" {
			continue
		}
		day, err := time.Parse(time.DateOnly, end.day)
		if err != nil {
			return refusal.Invalid.Errorf("%s is not a day. Write it as 2026-12-31.", textutil.Quote(end.day))
		}
		w.And(end.condition, tx.Me.TimeZone.StartOf(day.AddDate(0, 0, end.daysLater)).UnixMilli())
	}
	return nil
}
