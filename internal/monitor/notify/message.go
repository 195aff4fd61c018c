// Package notify delivers messages about incidents to a webhook, Slack or Telegram.
package notify

import (
	"encoding/json"
	"strings"
	"unicode"
)

// Event is what happened to an incident.
type Event string

// The events.
const (
	Opened    Event = "opened"
	Grew      Event = "grew"
	Changed   Event = "changed"
	Ended     Event = "ended"
	Recovered Event = "recovered"
	// Summary is the daily status, which is of no incident.
	Summary Event = "summary"
)

// Message is one piece of news. All its text is plain, and may come from data.
type Message struct {
	// ID is the same each time the message is sent, so that a receiver can drop repeats.
	ID   string `json:"id"`
	Pair string `json:"pair"`
	// Value is empty unless the incident is of one value of a split pair.
	Value    string `json:"value,omitempty"`
	Incident string `json:"incident"`
	Event    Event  `json:"event"`
	Title    string `json:"title"`
	// Lines go from the most to the least important, since a chat drops the last ones first.
	Lines []Line `json:"lines"`
	// Data has the incident's numbers, for webhooks.
	Data json.RawMessage `json:"data,omitempty"`
}

// Line is one fact.
type Line struct {
	Label string `json:"label,omitempty"`
	Text  string `json:"text"`
	// Code marks text to be copied, such as a command. It is dropped only after all other lines.
	Code bool `json:"code,omitempty"`
}

// Text is the message with no markup.
func (m Message) Text() string {
	text := []string{oneLine(m.Title)}
	for _, line := range m.Lines {
		text = append(text, oneLine(line.String()))
	}
	return strings.Join(text, "\n")
}

func (l Line) String() string {
	if l.Label == "" {
		return l.Text
	}
	return l.Label + ": " + l.Text
}

// oneLine keeps data from starting a line of its own or reordering its neighbours.
// Like invalid UTF-8, such a character becomes U+FFFD.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\r', r == '\t', unicode.In(r, unicode.Zl, unicode.Zp):
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}
