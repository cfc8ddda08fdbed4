package web_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/board"
)

func TestPastingAndDroppingAttachFilesAndLeaveTextAlone(t *testing.T) {
	m := newTeam(t)
	key := m.add(board.NewTask{Title: "Plan"})
	m.attach(key, "logo.png", smallPNG())
	ana := m.browse(m.ana, "/t/"+key)
	ana.until(`(img => (img.scrollIntoView(), img.naturalWidth === 3))(document.querySelector(".preview img"))`)

	// taken sends an event whose data a script has filled, and reports whether the page kept it from the browser.
	taken := func(kind, selector, fill string) bool {
		return must(evaluate[bool](ana, fmt.Sprintf(`(async () => {
			await import(document.querySelector("script[type=module]").src);
			const data = new DataTransfer(), kind = %q;
			%s;
			const event = new (kind === "paste" ? ClipboardEvent : DragEvent)(kind, {bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data});
			// Firefox takes no clipboardData from a script.
			if (kind === "paste") Object.defineProperty(event, "clipboardData", {value: data});
			return !document.querySelector(%q).dispatchEvent(event);
		})()`, kind, fill, selector)))
	}
	file := func(name string, size int) string {
		return fmt.Sprintf(`data.items.add(new File([new Uint8Array(%d)], %q));`, size, name)
	}
	const text, comment = `data.setData("text/plain", "Hello");`, `article.task textarea[name=body]`
	if taken("paste", comment, text) || taken("paste", comment, text+file("cells.png", 1)) || taken("drop", comment, text) {
		t.Error("text was taken for a file")
	}

	taken("paste", "body", file("film.mp4", board.MaxAttachment+1))
	if said := must(evaluate[string](ana, `document.querySelector(".attach [type=file]").validationMessage`)); !strings.Contains(said, "25 MiB") {
		t.Errorf("a large file gets %q", said)
	}
	taken("paste", comment, file(`붙여 "넣기".bin`, 5))
	ana.sees("#attachments a", "넣기")
	if !taken("dragover", "article.task h1", file("one", 1)) {
		t.Error("the task takes no drop")
	}
	taken("drop", "article.task h1", file("one", 1)+file("two", 2))
	ana.sees("#attachments a", "two")

	var names []string
	for _, f := range m.task(key).Attachments {
		names = append(names, f.Name)
	}
	if !slices.Equal(names, []string{"logo.png", `붙여 "넣기".bin`, "one", "two"}) {
		t.Errorf("the task has %q", names)
	}
}
