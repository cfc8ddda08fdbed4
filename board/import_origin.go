package board

import (
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// findNewTasks tells the tasks that are new from those that the project has.
func (im *importer) findNewTasks() error {
	im.byFileID = make(map[string]*importedTask, len(im.from.Tasks))
	for i := range im.from.Tasks {
		n := &importedTask{PortableTask: &im.from.Tasks[i]}
		if err := im.findExisting(n); err != nil {
			return err
		}
		switch {
		case n.ID == "":
		case im.byFileID[n.ID] == nil:
			im.byFileID[n.ID] = n
		case im.isExport:
			return damaged(im.where(n), Invalid.Errorf("Another task has its id."))
		case !n.exists:
			im.warn(n, "An earlier task has the id %s too, so links to it lead there.", textutil.Quote(n.ID))
		}
		if n.exists {
			im.report.AlreadyThere++
		} else {
			im.newTasks = append(im.newTasks, n)
		}
	}
	return nil
}

const (
	// docketOrigin starts the origin of a task that had another id in an export.
	docketOrigin = "docket:"
	// keyOrigin starts one by which later files can link to a task. It does not tell the task from another site's.
	keyOrigin = "key:"
)

// linkOrigin is empty for an id, such as a row's number, that means nothing outside its file.
func (im *importer) linkOrigin(id string) string {
	switch {
	case im.isExport:
		return docketOrigin + textutil.NameKey(id)
	case strings.Contains(id, "-"):
		return keyOrigin + textutil.Hash(im.from.Source + " " + textutil.NameKey(id))[:24]
	}
	return ""
}

func (im *importer) byOrigin(origin string) (store.RowID, error) {
	return im.QueryID(`SELECT task_id FROM origins WHERE project_id = $1 AND origin = $2
		UNION ALL SELECT id FROM tasks WHERE public_id = $3 AND project_id = $1 LIMIT 1`, im.into.ID, origin, strings.TrimPrefix(origin, docketOrigin))
}

func (im *importer) findExisting(n *importedTask) (err error) {
	origins := n.Origins
	if im.isExport {
		origins = append([]string{docketOrigin + n.ID}, origins...)
	}
	for _, origin := range origins {
		if err := refusal.CheckLength("origin", origin, refusal.MaxName); err != nil {
			return damaged(im.where(n), err)
		}
		if im.intoEmpty || n.exists || strings.HasPrefix(origin, keyOrigin) {
			continue
		}
		n.id, err = im.byOrigin(origin)
		n.exists = n.id != 0
		if err != nil {
			return err
		}
	}
	// A row of the project's own CSV has no origin in common with its task.
	if !im.intoEmpty && !n.exists && strings.HasPrefix(strings.ToUpper(n.ID), im.into.Key+"-") {
		n.id, err = im.QueryID(`SELECT id FROM tasks WHERE project_id = $1 AND number = $2 AND title = $3`, im.into.ID, numberIn(n.ID), textutil.OneLine(cleanText(n.Title)))
		n.exists = n.id != 0
	}
	return err
}

func numberIn(key string) int64 {
	_, digits, _ := strings.Cut(key, "-")
	number, _ := strconv.ParseInt(digits, 10, 64) // zero is no task's
	return number
}

const maxSourceFields = 500

func sourceText(fields []SourceField) string {
	var text strings.Builder
	for _, f := range fields {
		text.WriteString(f.Name + ": " + f.Value + "\n")
	}
	return text.String()
}
