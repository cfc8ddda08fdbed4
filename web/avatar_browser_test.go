package web_test

import (
	"fmt"
	"testing"

	"docket/board"
	"docket/board/account"
)

func TestFourteenAssistantsHaveFourteenColoursThatCanBeRead(t *testing.T) {
	m := newTeam(t)
	for i := range 14 {
		assistant := m.Assistant(m.ana, account.NewToken{Assistant: fmt.Sprint("writer-", i)})
		m.add(board.NewTask{Title: "Job", Assignee: assistant.Actor.Who().Name})
	}
	ana := m.browse(m.ana, "/p/WEB")
	for _, scheme := range []string{"light", "dark"} {
		// A canvas turns each colour into the sRGB that is shown.
		got := must(evaluate[struct{ Colours, Contrast float64 }](ana, `(() => {
			const canvas = new OffscreenCanvas(1, 1).getContext("2d");
			const luminance = colour => {
				canvas.fillStyle = colour;
				canvas.fillRect(0, 0, 1, 1);
				const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map(v => v <= 10 ? v / 3294.6 : ((v / 255 + 0.055) / 1.055) ** 2.4);
				return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
			};
			const styles = [...document.querySelectorAll(".card .avatar")].map(e => (e.style.colorScheme = `+jsString(scheme)+`, getComputedStyle(e)));
			const ratios = styles.map(s => luminance(s.color) / luminance(s.backgroundColor));
			return {Colours: new Set(styles.map(s => s.backgroundColor)).size, Contrast: Math.min(...ratios.map(r => Math.max(r, 1 / r)))};
		})()`))
		if got.Colours != 14 || got.Contrast < 4.5 {
			t.Errorf("in %s: %+v", scheme, got)
		}
	}
}
