package browsertest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// WebDriver's codes for keys that type no character. See https://w3c.github.io/webdriver/#keyboard-actions.
var (
	keyCodes = map[string]string{
		kb.Backspace: "\ue003", kb.Tab: "\ue004", kb.Enter: "\ue006", "\n": "\ue006", kb.Escape: "\ue00c", kb.Delete: "\ue017",
		kb.PageUp: "\ue00e", kb.PageDown: "\ue00f", kb.End: "\ue010", kb.Home: "\ue011",
		kb.ArrowLeft: "\ue012", kb.ArrowUp: "\ue013", kb.ArrowRight: "\ue014", kb.ArrowDown: "\ue015",
	}
	modifierCodes = map[chromedp.Modifier]string{
		chromedp.ModifierShift: "\ue008", chromedp.ModifierCtrl: "\ue009", chromedp.ModifierAlt: "\ue00a", chromedp.ModifierMeta: "\ue03d",
	}
	buttonDown = object{"type": "pointerDown", "button": 0}
	buttonUp   = object{"type": "pointerUp", "button": 0}
)

func moveTo(at Point) object { return object{"type": "pointerMove", "x": at.X, "y": at.Y} }

func pointer(kind string, actions ...object) object {
	return object{"type": "pointer", "id": kind, "parameters": object{"pointerType": kind}, "actions": actions}
}

func keyboard(actions ...object) object {
	return object{"type": "key", "id": "keyboard", "actions": actions}
}

func holding(held []chromedp.Modifier) (actions []object) {
	for modifier, code := range modifierCodes {
		if slices.ContainsFunc(held, func(m chromedp.Modifier) bool { return m&modifier != 0 }) {
			actions = append(actions, object{"type": "keyDown", "value": code})
		}
	}
	return actions
}

// perform brings the tab's window to the front, as a person would, and runs each device's actions in turn.
func (f *firefoxTab) perform(devices ...object) {
	f.t.Helper()
	f.input.Lock()
	defer f.input.Unlock()
	if f.focused != f {
		f.do("browsingContext.activate", object{"context": f.id})
		f.focused = f
	}
	for _, device := range devices {
		f.do("input.performActions", object{"context": f.id, "actions": []object{device}})
	}
}

// release lets go of every key and button. It also keeps Firefox from counting the next click as the second of a pair.
func (f *firefoxTab) release() { f.do("input.releaseActions", object{"context": f.id}) }

func (f *firefoxTab) Keys(keys string, held ...chromedp.Modifier) {
	actions := holding(held)
	for _, r := range keys {
		code := cmp.Or(keyCodes[string(r)], string(r))
		actions = append(actions, object{"type": "keyDown", "value": code}, object{"type": "keyUp", "value": code})
	}
	if len(actions) > 0 {
		f.perform(keyboard(actions...))
		f.release()
	}
	// Tab goes on from a page's last control to Firefox's toolbar. The page would still get keys, but no events of focus.
	if strings.Contains(keys, kb.Tab) {
		f.runInOwnWindow(f.browsingContext() + ".embedderElement.focus()")
	}
}

func (f *firefoxTab) Type(keys string) { f.Keys(keys) }

func (f *firefoxTab) Compose(text string) { f.Keys(text) }

func (f *firefoxTab) Hover(at Point) { f.perform(pointer("mouse", moveTo(at))) }

func (f *firefoxTab) Click(at Point, held ...chromedp.Modifier) {
	devices := []object{pointer("mouse", moveTo(at), buttonDown, buttonUp)}
	if keys := holding(held); len(keys) > 0 {
		devices = slices.Insert(devices, 0, keyboard(keys...))
	}
	f.perform(devices...)
	f.release()
}

func (f *firefoxTab) Tap(at Point) {
	f.perform(pointer("touch", moveTo(at), buttonDown, buttonUp))
	f.release()
}

// BiDi gives an event neither a time nor a count, so the page reads them from getters until the click is over.
const retime = `((when, nth) => {
	for (const [owner, name, value] of [[Event.prototype, "timeStamp", when - performance.timeOrigin], [UIEvent.prototype, "detail", nth]]) {
		const real = Object.getOwnPropertyDescriptor(owner, name);
		Object.defineProperty(owner, name, {get: () => value});
		(window.afterPress ??= []).push(() => Object.defineProperty(owner, name, real));
	}
})(%d, %d)`

func (f *firefoxTab) Press(at Point, touch bool, nth int, when time.Time) {
	f.run(fmt.Sprintf(retime, when.UnixMilli(), nth))
	if touch {
		f.Tap(at)
	} else {
		f.Click(at)
	}
	_, _ = f.Evaluate(`(window.afterPress?.splice(0).forEach(undo => undo()), "")`) // an error means that the click left the page
}

// A headless Firefox starts a drag, but has no desktop to carry it on. So catchDrag takes it over once the page has seen dragstart,
// and sends the later events itself. It drops only where the page accepted dragover, as a browser does.
const catchDrag = `addEventListener("dragstart", start => {
	if (start.defaultPrevented) return;
	start.preventDefault();
	const dataTransfer = new DataTransfer(), source = start.target;
	for (const type of start.dataTransfer.types) dataTransfer.setData(type, start.dataTransfer.getData(type));
	const accepts = (target, type, clientX, clientY) =>
		!target.dispatchEvent(new DragEvent(type, {bubbles: true, cancelable: true, clientX, clientY, dataTransfer}));
	let accepted = false;
	window.caughtDrag = {
		over(x, y) {
			accepts(document.elementFromPoint(x, y), "dragenter", x, y);
			accepted = accepts(document.elementFromPoint(x, y), "dragover", x, y);
		},
		drop(x, y) {
			accepts(document.elementFromPoint(x, y), accepted ? "drop" : "dragleave", x, y);
			accepts(source, "dragend", x, y);
			// After a real drag, letting go of the button is no click.
			const swallow = click => (click.preventDefault(), click.stopImmediatePropagation());
			addEventListener("click", swallow, true);
			this.end = () => removeEventListener("click", swallow, true);
		},
	};
}, {once: true})`

func (f *firefoxTab) Drag(from, to Point, meanwhile func()) {
	f.run(catchDrag)
	f.perform(pointer("mouse", moveTo(from), buttonDown, moveTo(Point{X: from.X + 20, Y: from.Y + 20}), moveTo(to)))
	f.run(fmt.Sprintf(`window.caughtDrag?.over(%v, %v)`, to.X, to.Y))
	meanwhile()
	f.run(fmt.Sprintf(`window.caughtDrag?.drop(%v, %v)`, to.X, to.Y))
	f.release()
	f.run(`window.caughtDrag?.end(), delete window.caughtDrag`)
}
