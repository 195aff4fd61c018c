package sheet

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"whrecon/internal/recon"
)

const object = `{"event_id": "e", "occurred_at": "2026-07-31T10:00:01Z"}` + "\n"

func TestJSONLines(t *testing.T) {
	jsonl := func(text string) files { return files{"a.jsonl": text} }
	line := strings.TrimSpace(object)
	for _, e := range []example{
		{
			name: "numbers keep their digits, and a key may come late",
			files: jsonl(object + "\r\n" + `{"Amount": 90071992547409.93, "event_id": 123456789012345678901, "occurred_at": 1785492001.25, "x": {"y": [1]}}` + "\n" +
				`{"event_id": " \u00e9\n", "occurred_at": null, "Amount": 1.234}` + "\n" + `{"event_id": "total", "Amount": 1.5e3}`),
			rows: []string{"e|2026-07-31 10:00:01|", "123456789012345678901|2026-07-31 10:00:01.25|90071992547409.93", " é\n||1.234", "total||1500"},
		},
		{
			name: "a file of a glob may leave a key out", files: files{"a.jsonl": object, "b.ndjson.gz": zipped(`{"geo": "DE", ` + object[1:])},
			rows: []string{"e|2026-07-31 10:00:01|", "e|2026-07-31 10:00:01|DE"},
		},
		{name: "a number says nothing of text", files: jsonl(`{"amount": 1.5, ` + object[1:] + `{"amount": "1,234", ` + object[1:]), words: words("line 2", "decimal")},
		{name: "a float for an ID", files: jsonl(`{"event_id": 1.2345678901234568e+17, "occurred_at": 0}`), words: words("line 1", "as text")},
		{name: "cut short", files: jsonl(object + object[:30]), words: words("a.jsonl line 2")},
		{name: "two on a line", files: jsonl("{} {}"), words: words("line 1", "text after it")},
		{name: "a key twice", files: jsonl(`{"event_id": "f", ` + object[1:]), words: words("line 1", "duplicate")},
		{name: "an array", files: files{"a.json": "\n[\n" + object + ", {\n\"event_id\": \"NULL\"\n}]"}, rows: []string{"e|2026-07-31 10:00:01", "NULL|"}},
		{name: "a long array on one line", files: files{"a.json": "[" + strings.Repeat(line+",", 40_000) + line + "]"}, rows: slices.Repeat([]string{"e|2026-07-31 10:00:01"}, 40_001)},
		{name: "an array that is cut", files: files{"a.json": "[" + object + "," + object}, words: words("object 3", "cut short")},
		{name: "two arrays", files: files{"a.json": "[" + object + "][" + object + "]"}, words: words("after the array")},
		{name: "an array of numbers", files: files{"a.json": "[1]"}, words: words("object 1")},
		{name: "no rows", files: jsonl(""), words: words("no rows")},
	} {
		e.check(t)
	}
}

// Whatever the bytes, they are refused as the user's, or every line is JSON to Go's own parser too.
func FuzzJSONLines(f *testing.F) {
	for _, seed := range []string{object, `{}`, `{"amount": -1e-7, "status_version": [1], "geo": true}`, `{"a":`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, err := read(t, "", files{"a.jsonl": object + text})
		if err != nil && !errors.Is(err, recon.ErrUsage) {
			t.Fatal(err)
		}
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if err == nil && line != "" && !json.Valid([]byte(line)) {
				t.Errorf("%q was accepted", line)
			}
		}
	})
}
