package sheet

import (
	"regexp"
	"slices"
	"strings"
	"testing"
)

// advised matches a setting as a refusal offers it.
var advised = regexp.MustCompile(`"((\w+): [^"]+)"`)

// Each setting that a refusal offers is added to the config as it was printed, and must give its own reading of the file.
func TestAdviceIsFollowed(t *testing.T) {
	const (
		apart   = "event_id,Date,Time\na,07/03/2026,10:00:05\nb,07/31/2026,11:00:05\n"
		swallow = noted + first + "\"Big pot\n" + second + "Pan 12\"\n"
	)
	joined := []string{"a|2026-07-03 10:00:05", "b|2026-07-31 11:00:05"}
	for _, c := range []struct {
		name, keys string
		files      files
		// readings has the rows for each offer, in their order.
		readings [][]string
	}{
		{"a quote over rows", "", tsvOf(swallow), [][]string{twoRows(`"Big pot`, `Pan 12"`), {"a|2026-07-03 10:00:05|Big pot\nb\t2026-07-31 11:00:05\tPan 12"}}},
		{"a quote that is never closed", "", tsvOf(noted + first + "\"Big\" pot\n" + second + "\n"), [][]string{twoRows(`"Big" pot`, "")}},
		{"a backslash", "", tsvOf(noted + first + `Ann\'s` + "\n" + second + "\\N\n"), [][]string{twoRows("Ann's", ""), twoRows(`Ann\'s`, "")}},
		{"no header", "", csvOf(first + "1.5\n" + second + "2\n"), [][]string{twoRows("1.5", "2")}},
		{"an abbreviation", "", csvOf(noted + "a,\"Jul 3, 2026 3:00:05 AM PDT\",\n"), [][]string{{"a|2026-07-03 10:00:05|"}}},
		{"one of several zones", "", csvOf(noted + "a,2026-07-03 11:00 IST,\n"), [][]string{{"a|2026-07-03 10:00:00|"}, {"a|2026-07-03 05:30:00|"}}},
		{"date and time apart", "", csvOf(apart), [][]string{joined}},
		{"SQL that would swap", `columns: {occurred_at: "toDateTime(Date || ' ' || Time, 'UTC')"}`, csvOf(apart), [][]string{joined}},
		{"day or month", "", csvOf(noted + "a,03/04/2026,\n"), [][]string{{"a|2026-04-03 00:00:00|"}, {"a|2026-03-04 00:00:00|"}}},
		{"a short year", "", csvOf(noted + "a,03/04/05,\n"), [][]string{{"a|2005-04-03 00:00:00|"}, {"a|2005-03-04 00:00:00|"}, {"a|2003-04-05 00:00:00|"}}},
		{"thousands or decimals", "", csvOf("event_id;occurred_at;amount\na;;1,234\n"), [][]string{{"a||1234"}, {"a||1.234"}}},
		{"space around an ID", "", csvOf(noted + "a ,,x\n"), [][]string{{"a||x"}, {"a ||x"}}},
		{"an encoding", "", csvOf(noted + "a,,K\xf6ln\n"), [][]string{{"a||Kцln"}, {"a||Köln"}}},
		{"UTF-16 with no mark", "", csvOf(strings.Join(strings.Split(noted+"a,,x\n", ""), "\x00") + "\x00"), [][]string{{"a||x"}}},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, refusal := read(t, c.keys, c.files)
			if refusal == nil {
				t.Fatal("the file was not refused")
			}
			offers := advised.FindAllStringSubmatch(refusal.Error(), -1)
			if len(offers) != len(c.readings) {
				t.Fatalf("got %d offers, want %d: %v", len(offers), len(c.readings), refusal)
			}
			for i, offer := range offers {
				keys := offer[1]
				if offer[2] == "occurred_at" {
					keys = "columns: {" + keys + "}"
				}
				if got, err := read(t, keys, c.files); err != nil || !slices.Equal(got.rows, c.readings[i]) {
					t.Errorf("%s gave %q and %v, want %q", keys, got.rows, err, c.readings[i])
				}
			}
		})
	}
}
