package worker

import "slices"

// logBudgets logs once why a project is passed over, and once when it no longer is.
func (w *worker) logBudgets(now []passedOver) {
	for _, p := range now {
		if !slices.Contains(w.passedOver, p) {
			w.log.Print(p.Reason)
		}
	}
	for _, was := range w.passedOver {
		if !slices.ContainsFunc(now, func(p passedOver) bool { return p.Project == was.Project }) {
			w.log.Printf("%s has budget again.", was.Project)
		}
	}
	w.passedOver = now
}

func (w *worker) spentProjects() (keys []string) {
	for _, p := range w.passedOver {
		keys = append(keys, p.Project)
	}
	return keys
}
