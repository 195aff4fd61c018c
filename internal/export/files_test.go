package export

import (
	"encoding/csv"
	"encoding/hex"
	"encoding/json"
	"math"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/shopspring/decimal"

	"whrecon/internal/config"
	"whrecon/internal/output/outputtest"
	"whrecon/internal/recon"
)

func inGeo(geo string) recon.Values {
	return recon.NewValues(recon.DefaultRoles.OfKind(recon.DimensionRole), "sale", geo, "204", "autumn")
}

func fullRow(version uint64, amount string) recon.Row {
	return recon.Row{
		OccurredAt: outputtest.At(14, 10), RecordedAt: outputtest.At(14, 10).Add(1500 * time.Millisecond),
		Version: recon.Version{Kind: recon.UnsignedVersion, Bits: version}, Amount: decimal.NewNullDecimal(outputtest.Dec(amount)),
		Status: "approved", Currency: "EUR", Values: inGeo("DE"),
		ClickID: "9e107d9d372bb6826bd81d3542a419d6", PayloadHash: "e4d909c290d0fb1ca068ffaddf22cbd0",
	}
}

func everyKindOfFinding() []*recon.Finding {
	v1, v2 := fullRow(1, "1250"), fullRow(math.MaxUint64, "-1250.50")
	moved := fullRow(1, "18000000000000000000")
	moved.Values, moved.OccurredAt = inGeo("=1+1\xff"), outputtest.At(17, 10)
	bare := recon.Row{OccurredAt: outputtest.At(14, 0)}
	timed := recon.Row{Version: recon.Version{Kind: recon.TimeVersion, Bits: uint64(outputtest.At(15, 0).UnixNano())}, Status: "pending"}
	negative := recon.Version{Kind: recon.SignedVersion, Bits: math.MaxUint64}
	return []*recon.Finding{
		{ID: "007", Lost: []recon.Row{v1, v2}, Repeats: []recon.Repeat{{Side: recon.Sender, Version: v2.Version, Copies: 2, Payloads: 2}}},
		{ID: `<a&b>,"c"`, Lost: []recon.Row{bare}},
		{ID: "tried", Lost: []recon.Row{bare}, Delivery: &recon.Delivery{
			Class: recon.Unanswered, Attempts: 3, Last: recon.Attempt{At: outputtest.At(14, 20), Answer: "503", Error: "=upstream, down"},
		}},
		{ID: "untried", Lost: []recon.Row{bare}, Delivery: &recon.Delivery{Class: recon.NotSent}},
		{ID: "unanswered", Mismatch: &recon.Mismatch{Kind: recon.Stale}, Delivery: &recon.Delivery{
			Class: recon.Unanswered, Attempts: 1, Last: recon.Attempt{At: outputtest.At(14, 20)},
		}},
		{ID: "expired", Lost: []recon.Row{v1}, Unproven: recon.ReasonTTL},
		{ID: "old", Lost: []recon.Row{v1}, Twin: &recon.Twin{ID: "new"}},
		{ID: "new", Extra: &v1, ReplayOf: "old"},
		{ID: "\xff\n", Extra: &bare, Repeats: []recon.Repeat{{Side: recon.Receiver, Version: negative, Copies: 3, Payloads: 1}}},
		{ID: "stale", Mismatch: &recon.Mismatch{Kind: recon.Stale, Rows: outputtest.Both(v1, timed)}},
		{ID: "next month", OtherPeriod: &recon.OtherPeriod{Side: recon.Sender, Rows: outputtest.Both(v1, moved)}},
		{ID: "moved", Changes: []recon.Change{{Fields: recon.Roles{recon.OccurredAt, recon.AmountMinor, recon.Geo}, Rows: outputtest.Both(v1, moved)}}},
	}
}

func encodeAll(file findingFile, findings ...*recon.Finding) (text string, rows int) {
	text = file.Header()
	encode := file.Encoder()
	for _, finding := range findings {
		lines, n := encode(finding)
		text, rows = text+string(lines), rows+int(n)
	}
	return text, rows
}

func TestFiles(t *testing.T) {
	var all strings.Builder
	for _, file := range findingFiles(recon.DefaultRoles) {
		text, rows := encodeAll(file, everyKindOfFinding()...)
		all.WriteString("== " + file.Name() + "\n" + text)
		if file.format == formatCSV {
			// The reader also holds every record to the header's length.
			if records, err := csv.NewReader(strings.NewReader(text)).ReadAll(); err != nil || len(records) != rows+1 {
				t.Errorf("%s: %d records for %d rows, %v", file.Name(), len(records), rows, err)
			}
			continue
		}
		for line := range strings.Lines(text) {
			rows--
			if !json.Valid([]byte(line)) {
				t.Errorf("%s: not JSON: %s", file.Name(), line)
			}
		}
		if rows != 0 {
			t.Errorf("%s: the row count is off by %d", file.Name(), rows)
		}
	}
	outputtest.Golden(t, "files.txt", all.String())
}

func FuzzAnyIDSurvives(f *testing.F) {
	for _, id := range []string{"a", "\x00\x1f\x7f", `"\`, "\xff\xc3", "\ufffd", "\u2028\u0085", "😀", "a,b\n", "a;=1", " =1"} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		finding := &recon.Finding{ID: id, Lost: []recon.Row{fullRow(1, "1")}}
		text, _ := encodeAll(findingFiles(recon.DefaultRoles)[0], finding)
		var line struct {
			ID  string `json:"event_id"`
			Hex string `json:"event_id_hex"`
		}
		if err := json.Unmarshal([]byte(text), &line); err != nil || !utf8.ValidString(text) {
			t.Fatalf("%q: %v", text, err)
		}
		if valid := utf8.ValidString(id); valid && (line.ID != id || line.Hex != "") || !valid && line.Hex != hex.EncodeToString([]byte(id)) {
			t.Errorf("%q became %s", id, text)
		}

		text, _ = encodeAll(findingFiles(recon.DefaultRoles)[1], finding)
		records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
		if err != nil || len(records) != 2 {
			t.Fatalf("%q: %v", text, err)
		}
		// The reader itself drops a carriage return before a line feed.
		want := strings.ReplaceAll(string([]rune(id)), "\r\n", "\n")
		if cell := records[1][0]; cell != want && cell != "'"+want {
			t.Errorf("%q became %q", id, cell)
		}
	})
}

func TestFormulasAreInert(t *testing.T) {
	for text, want := range map[string]string{
		"=1+1": "'=1+1", "+1": "'+1", "-1+A1": "'-1+A1", "@SUM(A1)": "'@SUM(A1)", "  =1": "'  =1",
		"\tx": "\"'\tx\"", "＝1": `"'＝1"`, "a;=1": `"a;=1"`, "a=b": "a=b", "": "",
	} {
		if got := string(appendCell(nil, text)); got != want {
			t.Errorf("%q became %s, want %s", text, got, want)
		}
	}
}

func undelivered() *recon.Finding {
	return &recon.Finding{
		ID: "0b9d6c1e-5a52-4f0c-8a53-6f1f7f3c2d10", Lost: []recon.Row{fullRow(1, "1250")},
		Delivery: &recon.Delivery{Class: recon.Unanswered, Attempts: 3, Last: recon.Attempt{At: outputtest.At(14, 20), Answer: "503", Error: "upstream down"}},
	}
}

func TestMissingLineDoesNotAllocate(t *testing.T) {
	finding := undelivered()
	for _, file := range findingFiles(recon.DefaultRoles) {
		encode := file.Encoder()
		if n := testing.AllocsPerRun(100, func() { encode(finding) }); n > 0 {
			t.Errorf("%s: %v allocations", file.Name(), n)
		}
	}
}

func BenchmarkMissingLineInBothFormats(b *testing.B) {
	finding := undelivered()
	var encoders []func(*recon.Finding) ([]byte, uint64)
	for _, file := range findingFiles(recon.DefaultRoles) {
		encoders = append(encoders, file.Encoder())
	}
	b.ReportAllocs()
	for b.Loop() {
		for _, encode := range encoders {
			encode(finding)
		}
	}
}

// A role with such a name would repeat a column, or be read back as something else.
func TestNoCustomRoleCanTakeAColumnsName(t *testing.T) {
	for _, file := range findingFiles(recon.DefaultRoles) {
		if file.table.name == "other_period" {
			continue // It has no custom role.
		}
		for _, column := range file.table.columns {
			ofRole := file.table.name == "changed" && (strings.HasPrefix(column, "sender_") || strings.HasPrefix(column, "receiver_"))
			if !ofRole && config.CheckRoleName(recon.Role(column)) == nil {
				t.Errorf("%s has the column %s, which the config allows as a role", file.Name(), column)
			}
		}
	}
}
