package notify

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf16"
)

// One set of limits suits both chats, with room for markup and the note on
// dropped lines. Telegram takes 4,096 characters and 100 styled spans; Slack
// 50 blocks, 3,000 characters in a section and 150 in a header.
const (
	maxMessage = 4000
	maxLines   = 40
	maxTitle   = 150
	maxLabel   = 60
	maxProse   = 1000
	maxCode    = 2900
)

// escape is enough for Slack's text and for Telegram's HTML.
var escape = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace

// width counts as the stricter chat does: in UTF-16 units, after escaping.
func width(text string) int { return len(utf16.Encode([]rune(escape(text)))) }

// shorten makes text one line of at most that width.
func shorten(text string, limit int) string {
	text = strings.TrimSpace(oneLine(text))
	if width(text) <= limit {
		return text
	}
	for i, r := range text {
		limit -= width(string(r))
		if limit < 1 {
			return text[:i] + "…"
		}
	}
	return text
}

// fit returns a message's title and as many lines as a chat takes, not yet escaped.
func fit(m Message) (title string, lines []Line) {
	title = shorten(m.Title, maxTitle)
	size := width(title)
	for _, line := range m.Lines {
		limit := maxProse
		if line.Code {
			limit = maxCode
		}
		line.Label, line.Text = shorten(line.Label, maxLabel), shorten(line.Text, limit)
		if line.Text != "" {
			lines = append(lines, line)
			size += width("\n" + line.String())
		}
	}
	dropped := 0
	for ; size > maxMessage || len(lines) > maxLines; dropped++ {
		i := leastNeeded(lines)
		size -= width("\n" + lines[i].String())
		lines = slices.Delete(lines, i, i+1)
	}
	if dropped > 0 {
		command := "incidents"
		if m.Event == Summary {
			command = "status"
		}
		lines = append(lines, Line{Text: fmt.Sprintf("… and %d more; see whrecon %s", dropped, command)})
	}
	return title, lines
}

// leastNeeded is the last line of prose, or else the first of code: a message ends with its command.
func leastNeeded(lines []Line) int {
	for i, line := range slices.Backward(lines) {
		if !line.Code {
			return i
		}
	}
	return 0
}
