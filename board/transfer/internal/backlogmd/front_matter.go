package backlogmd

import (
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// splitFrontMatter separates the front matter from the body. It ends at the first closing line of ---, since bodies have such lines too.
func splitFrontMatter(text string) (head, body string, ok bool) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\n"), "\n")
	if strings.TrimSpace(first) != "---" {
		return "", "", false
	}
	at := 0
	for line := range strings.Lines(rest) {
		if strings.TrimRight(line, " \t\n") == "---" {
			return rest[:at], rest[at+len(line):], true
		}
		at += len(line)
	}
	return "", "", false
}

// fields maps each key of the front matter to its value, as written. Front matter is often not valid YAML (assignee: @ada, title: Fix:
// this), so each value is parsed by itself, and one that is not YAML is taken as plain text.
type fields map[string]string

// strayLines is the key of whatever comes before the first key.
const strayLines = "Front matter"

var keyPattern = regexp.MustCompile(`^["']?(\pL[\pL\d_ -]*?)["']? *:`)

func parseFields(head string) fields {
	f := fields{}
	key, start, at := strayLines, 0, 0
	end := func() {
		if value := head[start:at]; strings.TrimSpace(value) != "" {
			// The later of two values counts, and the earlier stays readable.
			if earlier, ok := f[key]; ok {
				f[key+" (earlier)"] = earlier
			}
			f[key] = value
		}
	}
	for line := range strings.Lines(head) {
		if match := keyPattern.FindStringSubmatch(line); match != nil {
			end()
			key, start = match[1], at+len(match[0])
		}
		at += len(line)
	}
	end()
	return f
}

// take removes the first of these keys that is there, and gives its value as written and, if it is YAML, as parsed.
func (f fields) take(keys ...string) (written string, parsed *yaml.Node) {
	for _, key := range keys {
		value, ok := f[key]
		if !ok {
			continue
		}
		delete(f, key)
		written = strings.TrimSpace(value)
		// Most values are plain words. In a title, # starts the number of an issue far more often than a comment.
		if plain.MatchString(written) && (key == "title" || !strings.Contains(written, " #")) {
			return written, nil
		}
		var document yaml.Node
		if yaml.Unmarshal([]byte("key: "+strings.TrimLeft(value, " \t")), &document) == nil && len(document.Content[0].Content) == 2 {
			parsed = document.Content[0].Content[1]
		}
		break
	}
	return written, parsed
}

var plain = regexp.MustCompile(`^[\pL\d@].*$`)

func isNull(written string, parsed *yaml.Node) bool {
	return written == "" || written == "[]" || strings.EqualFold(written, "null") || parsed != nil && parsed.Tag == "!!null"
}

// text removes a field and returns it as a single value.
func (f fields) text(keys ...string) string {
	switch written, parsed := f.take(keys...); {
	case isNull(written, parsed):
		return ""
	case parsed != nil && parsed.Kind == yaml.ScalarNode:
		return strings.TrimSpace(parsed.Value)
	default:
		return written
	}
}

// list removes a field and returns it as a list. A single value is a list of one.
func (f fields) list(keys ...string) (items []string) {
	written, parsed := f.take(keys...)
	switch {
	case isNull(written, parsed):
		return nil
	case parsed == nil && strings.HasPrefix(written, "-"):
		for line := range strings.Lines(written) {
			items = appendItem(items, strings.TrimPrefix(strings.TrimSpace(line), "-"))
		}
	case parsed == nil:
		for item := range strings.SplitSeq(strings.Trim(written, "[]"), ",") {
			items = appendItem(items, item)
		}
	case parsed.Kind == yaml.ScalarNode:
		items = appendItem(items, parsed.Value)
	case parsed.Kind == yaml.SequenceNode:
		for _, item := range parsed.Content {
			items = appendItem(items, flatten(item))
		}
	default:
		items = []string{written}
	}
	return items
}

// flatten returns a list item as text, even one such as "area: web" that YAML reads as a mapping.
func flatten(item *yaml.Node) string {
	if item.Kind == yaml.ScalarNode {
		return item.Value
	}
	text, _ := yaml.Marshal(item) // it has just been parsed
	return strings.Trim(string(text), "{}\n")
}

func appendItem(items []string, item string) []string {
	item = strings.TrimSpace(item)
	if last := len(item) - 1; last > 0 && item[0] == item[last] && (item[0] == '"' || item[0] == '\'') {
		item = item[1:last]
	}
	if item == "" {
		return items
	}
	return append(items, item)
}
