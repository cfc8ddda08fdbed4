package board

import (
	"slices"

	"docket/board/internal/refusal"
	"docket/board/internal/sliceutil"
	"docket/board/internal/sqldb"
	"docket/board/internal/textutil"
	"docket/board/savedview"
)

// PortableView is a shared view. Personal views are never exported.
type PortableView struct {
	Name  string      `json:"name"`
	Owner PortableWho `json:"owner,omitzero"`
	// Settings has no assignee but [savedview.Me]. Any other is in Assignee.
	Settings savedview.Settings `json:"settings"`
	Assignee PortableWho        `json:"assignee,omitzero"`
	// Parent is the id of the task whose key is in Settings, since an import may give that another key. It is empty if the task was deleted.
	Parent string `json:"parent,omitempty"`
}

func (ex *exporter) views(p *project) ([]PortableView, error) {
	all, err := ex.board.Views.SharedIn(ex.Tx, p.ProjectRow)
	if err != nil {
		return nil, err
	}
	return sliceutil.Map(all, func(v savedview.View) (exported PortableView, err error) {
		exported = PortableView{Name: v.Name, Owner: ex.names[v.Rows.Owner], Settings: v.Settings, Assignee: ex.names[v.Rows.Assignee]}
		if v.Rows.Assignee != 0 {
			exported.Settings.Assignee = ""
		}
		if v.Rows.Parent != 0 {
			exported.Parent, err = sqldb.Value[string](ex.SQL, `SELECT public_id FROM tasks WHERE id = $1`, v.Rows.Parent)
		}
		return exported, err
	})
}

// unlinked returns the view without the rows that it names.
func (v PortableView) unlinked() savedview.View {
	return savedview.View{Link: savedview.Link{Name: v.Name, Shared: true}, Settings: v.Settings}
}

// planViews checks an export's views, and chooses those that the project lacks. As with tasks, one that is there stays as it is,
// and one that was removed stays away.
func (im *importer) planViews() error {
	if err := refusal.CheckCount("views", len(im.from.Views), savedview.MaxShared); err != nil || len(im.from.Views) == 0 {
		return damaged("the views", err)
	}
	present, former, err := savedview.SharedNames(im.Tx, im.into.ID)
	if err != nil {
		return err
	}
	var seen []string
	for _, v := range im.from.Views {
		if err := im.checkView(v, seen); err != nil {
			return damaged("the view "+textutil.Quote(v.Name), err)
		}
		key := textutil.NameKey(v.Name)
		seen = append(seen, key)
		switch {
		case slices.Contains(present, key):
		case slices.Contains(former, key) && !im.how.RestoreDeleted:
			im.warn(nil, "The view %s is left out, since it was removed or renamed in %s. docket import --restore-deleted adds it.", textutil.Quote(v.Name), im.into.Key)
		case len(present)+len(im.newViews) >= savedview.MaxShared:
			im.warn(nil, "The view %s is left out, since %s has room for only %d shared views.", textutil.Quote(v.Name), im.into.Key, savedview.MaxShared)
		default:
			im.newViews = append(im.newViews, v)
		}
	}
	im.report.Views = len(im.newViews)
	return nil
}

func (im *importer) checkView(v PortableView, earlierNames []string) error {
	if slices.Contains(earlierNames, textutil.NameKey(v.Name)) {
		return Invalid.Errorf("Another has the same name.")
	}
	if v.Settings.Assignee != "" && v.Settings.Assignee != savedview.Me || v.Assignee != (PortableWho{}) && (v.Settings.Assignee != "" || v.Settings.Unassigned) {
		return Invalid.Errorf("Its assignee must be the reader, nobody, or one person or assistant.")
	}
	return im.board.Views.Check(new(v.unlinked()))
}

// writeViews stores the new views. It must follow the tasks, which they may name.
func (im *importer) writeViews() error {
	return sliceutil.ForEach(im.newViews, func(from PortableView) (err error) {
		v := from.unlinked()
		if v.Rows.Owner, err = im.people.id(from.Owner); err != nil {
			return err
		}
		if v.Rows.Assignee, err = im.people.id(from.Assignee); err != nil {
			return err
		}
		if n := im.byFileID[from.Parent]; n != nil && n.id != 0 {
			parent, err := im.task(n.id)
			if err != nil {
				return err
			}
			v.Rows.Parent, v.Settings.Parent = parent.id, parent.key()
		}
		_, err = im.board.Views.Insert(im.Tx, im.into.ProjectRow, v)
		return err
	})
}
