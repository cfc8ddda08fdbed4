package board_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/board"
	"docket/board/boardtest"
)

func (w *world) search(query string) []string {
	w.t.Helper()
	return w.list(w.ben, board.TaskFilter{Query: query})
}

func TestSearchFindsWordsInAnyScript(t *testing.T) {
	w := newWorld(t)
	cases := map[string][]string{
		"로그인 화면의 오류를 수정합니다":               {"로그인", "오류", "화면 수정", "합니다", "\u110b\u1169\u1105\u1172"},
		"東京のサーバーでデータベースを移行する":             {"東京", "サーバー", "ﾃﾞｰﾀﾍﾞｰｽ", "移行", "京", "る"},
		"修复用户登录页面的错误":                     {"登录", "用户登录", "错误", "页"},
		"Résumé of the Straße ＡＰＩ, v2を公開": {"resume", "STRASSE", "api", "str", "v2 公開"},
		"Починить вход":                   {"ВХОД"},
	}
	keyOf := map[string]string{}
	for title := range cases {
		keyOf[title] = w.create(board.NewTask{Title: title})
	}
	for title, queries := range cases {
		for _, query := range queries {
			same(t, w.search(query), keyOf[title])
		}
	}
	for _, query := range []string{"로그아웃", "京都", "登录用户", "resume вход"} {
		same(t, w.search(query))
	}
}

// spellings gives, for each title, the queries that must find it and no other.
var spellings = map[string][]string{
	"ışık açık":                              {"IŞIK", "isik", "Işık AÇIK"},
	"İSTANBUL ŞUBESİ":                        {"istanbul", "şubesi", "İstanbul", "ıstanbul"},
	"Đăng nhập được":                         {"dang nhap", "ĐƯỢC", "duoc", "nha\u0323\u0302p"},
	"Łódź Tromsø Ærø œuvre":                  {"lodz", "TROMSO", "aero", "oeuvre", "ŁÓDŹ"},
	"مُحَمَّـد שָׁלוֹם":                      {"محمد", "שלום"},
	"⚠️Urgent":                               {"urgent", "⚠️ urgent"},
	"Port to C++17":                          {"C++", "c++17", "(C++)", "Ｃ＋＋", "C++로"},
	"Bindings, C#/F#":                        {"C#", "f#"},
	"Move to ASP.NET8":                       {".NET", "asp.net", ".net8", "move net"},
	"R&D on I/O, A+":                         {"r&d", "I/O", "a+"},
	"Clean C, the network... net, r d i o a": {"clean c"},
	"Node JS: Ctrl + V, issue 12, and or":    {"node.js", "Ctrl+V", "issue#12", "and/or", "#12"},
	"로그인 오류를 수정":                             {"오류가", "오류는", "오류에서는", "오류들이", "로그인이 오류도", "수정을", "(오류)가"},
	"API가 값을 서버에 보냄":                         {"API를", "값이", "값은", "서버가", "서버로"},
	"재시도 고양이 전문가 회의 추가":                      {"재시도", "고양이", "전문가", "회의", "추가", "재시도를", "고양이가"},
	"재시작 고양시 전문적 회사를 멈추는":                    {"재시작", "회사가"},
}

func TestSearchFindsWordsAsPeopleSpellThem(t *testing.T) {
	w := newWorld(t)
	keyOf := map[string]string{}
	for title := range spellings {
		keyOf[title] = w.create(board.NewTask{Title: title})
	}
	for title, queries := range spellings {
		for _, query := range queries {
			if got := w.search(query); !slices.Equal(got, []string{keyOf[title]}) {
				t.Errorf("%q finds %v, not only %s, %q", query, got, keyOf[title], title)
			}
		}
	}
	for _, query := range []string{strings.Repeat("가나가 ", 50), "+", "#.&/", "\u0640"} {
		same(t, w.search(query))
	}
}

func TestACommonWordIsFoundInTheSameSpellings(t *testing.T) {
	w := newWorld(t)
	w.many(2*board.ManyHits+2, func(i int) board.PortableTask {
		return board.PortableTask{Title: []string{"C++ .NET ışık 오류를 재시도", "C network isim 오류율 재시작"}[i%2]}
	})
	for _, query := range []string{"C++", ".NET", "IŞIK", "오류가", "재시도", "오류가 c++"} {
		same(t, w.list(w.ben, board.TaskFilter{Query: query, Paging: board.Paging{Limit: 3}}), "WEB-2", "WEB-4", "WEB-6")
		lanes := try(w.FilteredLanes(ctx, w.ben, board.TaskFilter{Query: query})).must(t)
		equal(t, lanes.Matches[1] == 100 && lanes.More[1], true)
	}
}

func TestNamesThatSearchTakesForOneStayApart(t *testing.T) {
	w := newWorld(t)
	same(t, w.get(w.create(board.NewTask{Labels: []string{"sık", "sik", "C", "C++", "øl", "ol"}})).Labels, "sık", "sik", "C", "C++", "øl", "ol")
}

func TestSearchSyntaxInAQueryIsJustText(t *testing.T) {
	w := newWorld(t)
	both := w.create(board.NewTask{Title: `cats OR "dogs" NOT near: mice*`})
	w.create(board.NewTask{Title: "cats"})
	for _, query := range []string{"cats OR dogs", "cats NOT dogs", "cats -dogs", `"dogs`, "cats NEAR dogs", "near:cats", "^dogs", "(mice*", "dogs'; --", "dogs ? $"} {
		same(t, w.search(query), both)
	}
	for _, query := range []string{"*", `"`, "%", "terms:cats", strings.Repeat("a ", 100), strings.Repeat("ﷺ", 200), "\u0301"} {
		same(t, w.search(query))
	}
}

func TestSearchFollowsEveryChange(t *testing.T) {
	w := newWorld(t)
	key := w.create(board.NewTask{Title: "alpha", Description: "bravo", Labels: []string{"charlie"}})
	same(t, w.search("alpha bravo charlie"), key)
	w.update(w.bot, board.TaskChange{Task: key, Title: "delta", RemoveLabels: []string{"charlie"}, AddLabels: []string{"echo"}})
	w.comment(w.ben, board.NewComment{Task: key, Body: "foxtrot"}).must(t)
	w.end(key, board.Completed)
	try(w.Archive(ctx, w.ben, key, true)).must(t)
	for _, query := range []string{"delta bravo echo", "foxtrot", "web-1"} {
		same(t, w.search(query), key)
	}
	same(t, append(w.search("alpha"), w.search("charlie")...))
	ok(t, w.DeleteTask(ctx, w.ana, key))
	w.comment(w.ben, board.NewComment{Task: w.add(), Body: "golf"}).must(t)
	same(t, w.search("foxtrot"))
}

func TestHugeAndOddTextsAreStoredAndFound(t *testing.T) {
	w := newWorld(t)
	var spread strings.Builder
	for i := range 80_000 {
		spread.WriteRune(0x4e00 + rune(i*i%20011))
	}
	long := strings.Repeat("a", 5000)
	key := w.create(board.NewTask{Title: "!!!", Description: spread.String() + " " + long + " last"})
	w.create(board.NewTask{Title: "?", Description: "회의 의록"})
	for _, query := range []string{long[:200], "last", string([]rune(spread.String())[70_000:70_004])} {
		same(t, w.list(w.ana, board.TaskFilter{Query: query}), key)
	}
	for _, query := range []string{"회의록", "!!!", `'a' & !b:* \`} {
		same(t, w.list(w.ana, board.TaskFilter{Query: query}))
	}
}

// many imports tasks into WEB's Ready, from WEB-1 on.
func (w *world) many(n int, task func(i int) board.PortableTask) {
	w.t.Helper()
	from := board.PortableProject{Source: "a test", Columns: []board.PortableColumn{{Name: "Ready", Stage: board.ReadyStage}}}
	for i := range n {
		t := task(i + 1)
		t.ID, t.Column = fmt.Sprint(i+1), "Ready"
		from.Tasks = append(from.Tasks, t)
	}
	try(w.Import(ctx, w.ana, from, board.Import{Project: "WEB", Columns: map[string]string{"Ready": "Ready"}})).must(w.t)
}

func TestACommonWordFindsWhatARareOneWould(t *testing.T) {
	w := newWorld(t)
	// The word is common, but not among the first tasks, and some hits are in a comment.
	const before, total = board.Nearby + 10, board.Nearby + 10 + 2*board.ManyHits
	w.many(total, func(i int) board.PortableTask {
		switch {
		case i == 5, i > before && i%4 < 2, i > before && i%8 == 2:
			return board.PortableTask{Title: "Tell customers 로그인을", Priority: board.High}
		case i > before && i%8 == 6:
			return board.PortableTask{Title: "Other", Comments: []board.PortableComment{{Body: "로그인 Customer"}}}
		}
		return board.PortableTask{Title: "Uncustomary 그인 로그"}
	})
	hits := []string{"WEB-5"}
	for i := before + 1; i <= total; i++ {
		if i%4 != 3 {
			hits = append(hits, fmt.Sprint("WEB-", i))
		}
	}
	if !boardtest.OnPostgres() {
		// Where its hits are near, a page must not collect them all.
		w.list(w.ben, board.TaskFilter{Query: "custom", Reversed: true})
		// Nor may the next page, though it starts with the few tasks that changed together with its cursor's.
		w.Clock.Advance(time.Minute)
		w.comment(w.ben, board.NewComment{Task: hits[1], Body: "Soon"}).must(t)
		f := board.TaskFilter{Query: "custom", Sort: board.ByUpdate, Reversed: true, Paging: board.Paging{Limit: 1}}
		f.Cursor = try(w.ListTasks(ctx, w.ben, f)).must(t).Next
		same(t, w.list(w.ben, f), hits[len(hits)-1])
		for query := range try(w.Plans(ctx)).must(t) {
			if strings.Contains(query, "t.id IN (SELECT docid") {
				t.Errorf("it ran %s", query)
			}
		}
	}
	newestFirst := slices.Clone(hits)
	slices.Reverse(newestFirst)
	for _, query := range []string{"custom", "로그인 customer"} {
		for reversed, want := range map[bool][]string{false: hits, true: newestFirst} {
			f := board.TaskFilter{Query: query, Reversed: reversed, Paging: board.Paging{Limit: 20}}
			first := try(w.ListTasks(ctx, w.ben, f)).must(t)
			f.Cursor = first.Next
			same(t, append(keys(first.Items), w.list(w.ben, f)...), want[:40]...)
		}
	}
	same(t, w.list(w.ben, board.TaskFilter{Query: "customer", Sort: board.ByPriority, Paging: board.Paging{Limit: 2}}), hits[:2]...)
	same(t, w.list(w.ben, board.TaskFilter{Query: "customer", Sort: board.ByColumn, Reversed: true, Paging: board.Paging{Limit: 9}}), newestFirst[:9]...)
	same(t, w.list(w.scoped("WEB-5"), board.TaskFilter{Query: "customer"}), "WEB-5")
	lanes := try(w.FilteredLanes(ctx, w.ben, board.TaskFilter{Query: "customer"})).must(t)
	equal(t, lanes.Matches[1] == 100 && lanes.More[1], true)
	same(t, keys(lanes.Cards[1].Items), hits[:len(lanes.Cards[1].Items)]...)
}

func TestImportsLeaveASearchFewSegmentsToRead(t *testing.T) {
	readsTheFile(t)
	w := newWorld(t)
	importLong := func(n int) {
		var text strings.Builder
		for i := range 20_000 {
			fmt.Fprintf(&text, "w%dx%dend ", i, n)
		}
		w.many(1, func(int) board.PortableTask {
			return board.PortableTask{Title: "Long", Description: text.String(), Comments: []board.PortableComment{{Body: text.String()}}}
		})
	}
	// SQLite merges early only once the index has a larger segment, which it makes of the first 16 writes.
	importLong(1)
	importLong(2)
	for range 15 {
		w.comment(w.ben, board.NewComment{Task: w.add(), Body: "Soon"}).must(t)
	}
	const first, imports = 18, 6
	for n := range imports {
		importLong(first + n)
	}
	for _, table := range []string{"task_terms", "comment_terms"} {
		var segments int
		ok(t, w.file().QueryRow(`SELECT COUNT(*) FROM `+table+`_segdir`).Scan(&segments))
		if segments > imports {
			t.Errorf("%s has %d segments after %d imports", table, segments, imports)
		}
	}
	for n := first; n < first+imports; n++ {
		same(t, w.search(fmt.Sprintf("w0x%dend w9999x%[1]dend", n)), fmt.Sprint("WEB-", n))
	}
	equal(t, len(try(w.Check(ctx)).must(t)), 0)
}
