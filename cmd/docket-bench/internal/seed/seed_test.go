package seed_test

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"docket/board"
	"docket/board/boardtest"
	"docket/cmd/docket-bench/internal/seed"
)

func TestASmallBoardIsSoundAndFillsEveryColumn(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "docket.db")
	if err := seed.Write(ctx, path, 1000, func(int) {}); err != nil {
		t.Fatal(err)
	}
	b := boardtest.New(t, board.Options{Path: path})
	if problems, err := b.Check(ctx); len(problems) > 0 || err != nil {
		t.Fatalf("%v (%v)", problems, err)
	}
	const firstPage = 30
	lanes, err := b.Lanes(ctx, board.Operator(), seed.Project, firstPage)
	if err != nil {
		t.Fatal(err)
	}
	for i, cards := range lanes.Cards {
		if len(cards.Items) != firstPage {
			t.Errorf("%s shows %d cards", lanes.Project.Columns[i].Name, len(cards.Items))
		}
	}
}

func TestWhatIsSearchedForAndAskedDoesNotGrow(t *testing.T) {
	for _, size := range []seed.Size{1000, 1013, 30_000} {
		var rare, common, asking int
		for number := 1; number <= int(size); number++ {
			task := size.Task(number)
			rare += strings.Count(task.Description, seed.RareWord)
			common += strings.Count(task.Description, seed.CommonWord)
			if task.Status == board.InputRequired {
				asking++
			}
		}
		if rare != seed.RareHits || common < int(size)/2 || asking != seed.OpenQuestions {
			t.Errorf("of %d tasks, %d have the rare word, %d the common one and %d an open question", size, rare, common, asking)
		}
	}
}

func TestATaskIsTheSameEveryTime(t *testing.T) {
	if first, again := seed.Size(1000).Task(6), seed.Size(1000).Task(6); !reflect.DeepEqual(first, again) {
		t.Errorf("%v became %v", first, again)
	}
}
