package web

import (
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"docket/board"
	"docket/board/spool"
	"docket/board/transfer"
	"docket/web/internal/views"
	settingsview "docket/web/internal/views/settings"
)

// The server keeps nothing between a preview and its import, so the file is sent for each.

func (s *site) showImport(v visit) error {
	if err := s.board.MayImport(v.ctx, v.me); err != nil {
		return err
	}
	return s.show(v, "", settingsview.Import{Project: v.QueryParam("project"), Draft: v.draft})
}

func (s *site) importFile(v visit) error {
	if err := s.board.MayImport(v.ctx, v.me); err != nil {
		return err
	}
	var sheet *transfer.Sheet
	fileSum := sha256.New()
	from, err := s.readImport(&v, fileSum, func(read transfer.Sheet) {
		for i, doubt := range read.Doubts {
			read.Doubts[i] = fieldsForFlags.Replace(doubt)
		}
		sheet = &read
	})
	// The table's menus are shown with a refusal too, since they may be the way past it.
	refuse := func(err error) error {
		v := v.refused(flagsAsFields(err))
		return s.show(v, "", settingsview.Import{Project: v.QueryParam("project"), Draft: v.draft, Sheet: sheet})
	}
	if err != nil {
		return refuse(err)
	}
	defer from.Close()
	how := board.Import{
		Project: v.form.Get("project"), Columns: v.mapping("column"), People: v.mapping("person"), Private: v.form.Get("private") != "",
		DryRun: v.form.Get("act") != settingsview.ImportButton,
	}
	preview := settingsview.ImportPreview{
		Source: from.Source, PrivateExport: from.Source == "" && from.Private, First: slices.Clone(from.Tasks[:min(len(from.Tasks), 5)]),
		InputsSum: checksum(append(v.chosenFields(),
			string(fileSum.Sum(nil)), how.Project, v.form.Get("format"), v.form.Get("encoding"), v.form.Get("dates"), v.form.Get("header"))...),
		ColumnsSum: checksum(how.Project, fmt.Sprint(from.Columns)),
	}
	// What differs from its preview needs a look first. The matches that still apply are kept.
	if v.form.Has("previewed") && v.form.Get("previewed") != preview.InputsSum {
		preview.InsteadOfImport, how.DryRun = !how.DryRun, true
		if v.form.Get("previewed_columns") != preview.ColumnsSum {
			how.Columns = nil
		}
		named, err := peopleOnTasks(from)
		if err != nil {
			return err
		}
		maps.DeleteFunc(how.People, func(person, _ string) bool { return !named[person] })
	}
	for i, warning := range from.Warnings {
		from.Warnings[i] = fieldsForFlags.Replace(warning)
	}
	page := settingsview.Import{Draft: views.Draft{Values: v.form}}
	if !how.DryRun {
		if sheet != nil {
			from.Warnings = slices.Insert(from.Warnings, 0, sheet.Doubts...)
		}
		return s.streamImport(v, page, from, how)
	}
	preview.Report, err = s.board.Import(v.ctx, v.me, from, how)
	if err != nil {
		return refuse(err)
	}
	if sheet != nil {
		sheet.Recount(preview.Report.Columns)
	}
	preview.Matched = how.Columns
	preview.Team, err = s.board.Accounts.Team(v.ctx, v.me)
	if err != nil {
		return err
	}
	page.Preview, page.Sheet = &preview, sheet
	return s.show(v, "", page)
}

// checksum lets a later post tell whether these texts have changed.
func checksum(texts ...string) string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// peopleOnTasks gives the file's assignees, creators and commenters, by their keys in [board.Import.People].
func peopleOnTasks(from board.PortableProject) (map[string]bool, error) {
	named := map[string]bool{}
	for _, t := range from.Tasks {
		if err := t.LoadTexts(); err != nil { // t is a copy, so they are not kept
			return nil, err
		}
		named[t.Assignee.String()], named[t.CreatedBy.String()] = true, true
		for _, c := range t.Comments {
			named[c.By.String()] = true
		}
	}
	return named, nil
}

// readImport reads the uploaded file, copies its bytes to sum, and sets v.form to the fields that came with it.
func (s *site) readImport(v *visit, sum io.Writer, onSheet func(transfer.Sheet)) (none board.PortableProject, _ error) {
	var file spool.File
	defer file.Close()
	if err := receiveImport(v, &file, sum); err != nil {
		return none, err
	}
	in, err := s.board.ImportZone(v.ctx, v.me, board.Import{Project: v.form.Get("project")})
	if err != nil {
		return none, err
	}
	return transfer.Read(&file, file.Size(), transfer.Options{
		Format: transfer.Format(v.form.Get("format")), Encoding: v.form.Get("encoding"), Dates: transfer.DateOrder(v.form.Get("dates")), Project: v.form.Get("project"),
		Zone: in.Location(), Fields: v.chosenFields(), Header: strings.TrimSpace(v.form.Get("header")), Columns: v.mapping("column"), OnSheet: onSheet,
	})
}

// chosenFields gives the roles that were chosen for a table's columns. A menu that was left alone sends an empty value.
func (v visit) chosenFields() []string {
	return slices.DeleteFunc(slices.Clone(v.form["field"]), func(choice string) bool { return choice == "" })
}

// mapping reads the preview's rows for columns or people. Each pairs a name from the file with what was chosen for it.
func (v visit) mapping(name string) map[string]string {
	from, to, pairs := v.form[name+"_from"], v.form[name+"_to"], map[string]string{}
	for i := range min(len(from), len(to)) {
		pairs[from[i]] = to[i]
	}
	return pairs
}

// fieldsForFlags rewords an import's errors, which name the flags of "docket import", to name the page's fields.
var fieldsForFlags = strings.NewReplacer(
	"--dates day-first", "“Day first”", "--dates month-first", "“Month first”", "--dates year-first", "“Year first”", "--dates", "“Dates”",
	"with --field status=HEADER or --field done=HEADER", "under “Fields”", "with --field parent=HEADER or --field blocked-by=HEADER", "under “Fields”",
	"with --field blocked-by=HEADER or --field blocks=HEADER", "under “Fields”", "with --field title=HEADER", "under “Fields”",
	"with --field assignee=HEADER", "under “Fields”", "with --field due=HEADER", "under “Fields”", "--field", "“Fields”",
	"with --column FROM=Done", "under “Columns”", "with --header", "as “Header row”", "--header", "“Header row”",
	"--encoding", "“Encoding”", "--format", "“Format”", "--project", "“Project key”",
)

func flagsAsFields(err error) error {
	e := *board.ErrorOf(err)
	e.Message = fieldsForFlags.Replace(e.Message)
	return &e
}

// streamImport sends the page as the import goes on. Leaving the page stops the import, which then keeps nothing.
func (s *site) streamImport(v visit, page settingsview.Import, from board.PortableProject, how board.Import) error {
	f, err := s.loadFrame(v, "")
	if err != nil {
		return err
	}
	var percent atomic.Int64
	how.Progress = func(done, total int) { percent.Store(int64(100 * done / total)) }
	ended := make(chan settingsview.ImportStep, 1)
	go func() {
		report, err := s.board.Import(v.ctx, v.me, from, how)
		if err != nil {
			ended <- settingsview.ImportStep{Refusal: board.ErrorOf(err)}
		} else {
			ended <- settingsview.ImportStep{Report: &report}
		}
	}()
	page.Steps = func(show func(settingsview.ImportStep) bool) {
		for show(settingsview.ImportStep{Percent: int(percent.Load())}) {
			select {
			case last := <-ended:
				if last.Refusal != nil {
					s.logServerError(v, last.Refusal)
				}
				show(last)
				return
			case <-time.After(500 * time.Millisecond):
			}
		}
	}
	h := v.Response().Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("X-Accel-Buffering", "no")
	return page.In(f).Render(views.WithNow(v.ctx, s.now(v)), v.Response())
}
