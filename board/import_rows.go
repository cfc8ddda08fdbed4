package board

import (
	"slices"

	"docket/board/internal/sliceutil"
)

// pendingRows holds an import's rows for one table until many can share a statement.
type pendingRows struct {
	into   string
	values []any
}

// add queues a row. Tables are written in the order in which they were first added to.
func (im *importer) add(into string, values ...any) {
	i := slices.IndexFunc(im.pending, func(p pendingRows) bool { return p.into == into })
	if i < 0 {
		i, im.pending = len(im.pending), append(im.pending, pendingRows{into: into})
	}
	im.pending[i].values = append(im.pending[i].values, values...)
}

func (im *importer) flush() error {
	defer func() { im.pending = nil }()
	return sliceutil.ForEach(im.pending, func(p pendingRows) error { return im.Insert(p.into, p.values) })
}
