package board

import (
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// An origin is a string that identifies a task across imports, so that importing a file twice adds nothing. These prefixes
// mark the origins that the importer makes itself.
const (
	// docketOrigin starts the origin of a task that had another id in an export.
	docketOrigin = "docket:"
	// keyOrigin starts an origin made from a key such as PROJ-12, by which later files can link to the task.
	// Two sites can use the same key, so it never shows that a task was imported before.
	keyOrigin = "key:"
)

const maxSourceFields = 500

// findNewTasks separates the file's new tasks from those that the project has already.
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

// linkOrigin returns the origin under which later files can find the task with this id. It is empty for an id that means
// nothing outside its file, such as a row's number.
func (im *importer) linkOrigin(id string) string {
	switch {
	case im.isExport:
		return docketOrigin + textutil.NameKey(id)
	case strings.Contains(id, "-"):
		return keyOrigin + textutil.Hash(im.from.Source + " " + textutil.NameKey(id))[:24]
	}
	return ""
}

// byOrigin finds the project's task that has an origin, or whose own id the origin holds. It returns zero if there is none.
func (im *importer) byOrigin(origin string) (store.RowID, error) {
	return im.QueryID(`SELECT task_id FROM origins WHERE project_id = $1 AND origin = $2
		UNION ALL SELECT id FROM tasks WHERE public_id = $3 AND project_id = $1 LIMIT 1`, im.into.ID, origin, strings.TrimPrefix(origin, docketOrigin))
}

// findExisting sets n.id and n.exists if the project has the task already.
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
		if err != nil {
			return err
		}
		n.exists = n.id != 0
	}
	// A row of the project's own CSV export shares no origin with its task, so it is matched by key and title.
	if !im.intoEmpty && !n.exists && strings.HasPrefix(strings.ToUpper(n.ID), im.into.Key+"-") {
		n.id, err = im.QueryID(`SELECT id FROM tasks WHERE project_id = $1 AND number = $2 AND title = $3`,
			im.into.ID, numberIn(n.ID), textutil.OneLine(cleanText(n.Title)))
		n.exists = n.id != 0
	}
	return err
}

func numberIn(key string) int64 {
	_, digits, _ := strings.Cut(key, "-")
	number, _ := strconv.ParseInt(digits, 10, 64) // a failure gives a number that no task has
	return number
}

func sourceText(fields []SourceField) string {
	var text strings.Builder
	for _, f := range fields {
		text.WriteString(f.Name + ": " + f.Value + "\n")
	}
	return text.String()
}
