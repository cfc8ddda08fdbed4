package board

import (
	"slices"
	"strconv"
	"strings"

	"docket/board/internal/refusal"
	"docket/board/internal/store"
	"docket/board/internal/textutil"
)

// rowOrigin identifies a task as a row of its project's own CSV export.
func rowOrigin(key, title string) string { return "row:" + key + " " + title }

const maxSourceFields = 500

// findNewTasks separates the file's new tasks from those that the project has already, or has deleted.
func (im *importer) findNewTasks() error {
	deleted, err := im.deletedHashes(im.into)
	if err != nil {
		return err
	}
	var leftOut []*importedTask
	im.deletedIDs = map[string]bool{}
	im.byFileID = make(map[string]*importedTask, len(im.from.Tasks))
	for i := range im.from.Tasks {
		n := &importedTask{PortableTask: &im.from.Tasks[i]}
		if err := im.findExisting(n); err != nil {
			return err
		}
		if !n.exists && !im.how.RestoreDeleted && im.wasDeleted(n, deleted) {
			leftOut, im.deletedIDs[n.ID] = append(leftOut, n), true
			continue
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
	im.reportDeleted(leftOut)
	return nil
}

// wasDeleted reports whether [importer.findExisting] would have found n, had it not been deleted. hashes is sorted.
func (im *importer) wasDeleted(n *importedTask, hashes []string) bool {
	if len(hashes) == 0 {
		return false
	}
	origins := append([]string{rowOrigin(strings.ToUpper(n.ID), textutil.OneLine(cleanText(n.Title)))}, im.knownAs(n)...)
	return slices.ContainsFunc(origins, func(origin string) bool {
		_, found := slices.BinarySearch(hashes, deletedHash(origin))
		return found
	})
}

// reportDeleted counts the tasks that are left out as deleted, and names the first few.
func (im *importer) reportDeleted(tasks []*importedTask) {
	const named = 10
	im.report.Deleted = len(tasks)
	if len(tasks) == 0 {
		return
	}
	var places []string
	for _, n := range tasks[:min(len(tasks), named)] {
		places = append(places, im.where(n))
	}
	if len(tasks) > named {
		places = append(places, "…")
	}
	im.warn(nil, "Tasks that were deleted from %s stay deleted: %d (%s). docket import --restore-deleted adds them again.",
		im.into.Key, len(tasks), strings.Join(places, "; "))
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

// knownAs lists the origins under which the project may have the task.
func (im *importer) knownAs(n *importedTask) []string {
	switch {
	case im.isExport:
		return append([]string{docketOrigin + n.ID}, n.Origins...)
	case n.FormerOrigin != "":
		return append(slices.Clip(n.Origins), n.FormerOrigin)
	}
	return n.Origins
}

// findExisting sets n.id and n.exists if the project has the task already.
func (im *importer) findExisting(n *importedTask) (err error) {
	for _, origin := range im.knownAs(n) {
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
