package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"whrecon/internal/recon"
	"whrecon/internal/testenv"
)

const day = "2025-11-18"

func configFor(dsn string) string {
	return "warehouse: {dsn: '" + dsn + "'}\npairs:\n" +
		"  - {name: acme, timezone: Asia/Tokyo, sender: {table: sent}, receiver: {table: received}}\n"
}

// withLosses has 90 events from 01:00 on the day in Tokyo, of which the
// receiver lacks e0 (DE), e1 (FR) and e3 (DE).
func withLosses(t *testing.T) (*user, *testenv.DB) {
	t.Helper()
	db := testenv.ClickHouse(t)
	db.Exec(`CREATE TABLE sent ENGINE = MergeTree ORDER BY occurred_at AS SELECT
		concat('e', toString(number)) AS event_id, toDateTime('` + day + ` 01:00:00', 'Asia/Tokyo') + number * 60 AS occurred_at,
		1 AS status_version, 'approved' AS status, 1250 AS amount_minor, 'EUR' AS currency, 'sale' AS event_type,
		['DE', 'FR', 'US'][number % 3 + 1] AS geo, if(number = 0, 'a,b=\'\x1b', 'brand') AS campaign, occurred_at + 5 AS recorded_at
		FROM numbers(90)`)
	db.Exec(`CREATE TABLE received ENGINE = MergeTree ORDER BY occurred_at AS SELECT * FROM sent WHERE event_id NOT IN ('e0', 'e1', 'e3')`)
	u := newUser(t)
	u.write(defaultConfig, configFor(db.ReaderDSN))
	return u, db
}

func TestVerdictsAndExitCodes(t *testing.T) {
	u, _ := withLosses(t)
	for _, c := range []struct {
		flags, verdict string
		code           int
	}{
		{"--day " + day, "DIFFERS", 1},
		{"--hour " + day + "T02", "MATCH", 0},
		{"--from " + day + "T02:00 --to " + day + "T06:00 --now " + day + "T04:30", "OPEN", 4},
		{"--day " + day + " --now " + day + "T00:30", "OPEN", 4},
		{"--day 2025-01-01", "NO DATA", 4},
	} {
		stdout, stderr := u.run(c.code, strings.Fields("drill "+c.flags)...)
		if !strings.HasPrefix(stdout, c.verdict) || strings.Contains(stdout, "\x1b") || stderr != "" {
			t.Errorf("%s, want plain %s:\n%s%s", c.flags, c.verdict, stdout, stderr)
		}
	}
}

func TestYesterdayIsThePairs(t *testing.T) {
	u, _ := withLosses(t)
	// It is already the 19th in Tokyo.
	report := u.report(exitDiffers, "drill", "--day", "yesterday", "--now", day+"T20:00:00Z")
	if got := report.Window.Start.Format(time.RFC3339); got != "2025-11-17T15:00:00Z" || report.Findings[recon.Missing] != 3 {
		t.Errorf("the window starts at %s, with %v", got, report.Findings)
	}

	u.env = append(u.env, configVariable+"=elsewhere.yaml")
	_, stderr := u.run(exitUsage, "drill", "--day", "yesterday")
	contains(t, stderr, "elsewhere.yaml")
	report = u.report(exitUndecided, "drill", "--day", "yesterday", "--config", defaultConfig)
	if age := time.Since(report.Window.End); age < 0 || age > 25*time.Hour {
		t.Errorf("yesterday ended %s ago", age)
	}
}

func TestOnly(t *testing.T) {
	u, _ := withLosses(t)
	for only, want := range map[string][2]uint64{
		"geo=DE":                {30, 2},
		"geo=DE geo=FR":         {60, 3},
		"geo=DE campaign=brand": {29, 1},
		"campaign=a,b='\x1b":    {1, 1},
	} {
		report := u.report(exitDiffers, strings.Fields("drill --day "+day+" --only "+strings.ReplaceAll(only, " ", " --only "))...)
		if got := [2]uint64{report.Totals.Sender.Rows, report.Findings[recon.Missing]}; got != want {
			t.Errorf("%q: rows and missing are %v, want %v", only, got, want)
		}
	}
}

func TestPrintedQueriesRun(t *testing.T) {
	u, db := withLosses(t)
	stdout, script := u.run(exitDiffers, "drill", "--day", day, "--only", "campaign=a,b='\x1b", "--only", "campaign=brand", "--sql", "--json")
	if report := decode(t, stdout); report.Findings[recon.Missing] != 3 {
		t.Errorf("found %v", report.Findings)
	}
	contains(t, script, "-- rung 1, totals, sender", "-- rung 5, anti_join")
	for query := range strings.SplitSeq(strings.TrimSuffix(script, ";\n\n"), ";\n\n") {
		if rows := db.Strings(query); strings.HasPrefix(query, "-- rung 5, anti_join") && len(rows) == 0 {
			t.Errorf("no rows from:\n%s", query)
		}
	}
	stdout, _ = u.run(exitDiffers, "drill", "--day", day, "--sql")
	contains(t, stdout, "-- rung 5, anti_join", "\nDIFFERS")
}

func TestSuggestedExportAndForce(t *testing.T) {
	u, db := withLosses(t)
	stdout, _ := u.run(exitDiffers, "drill", "--day", day)
	_, suggested, _ := strings.Cut(stdout, " whrecon ")
	drill, folder := strings.Fields(suggested), "acme-"+day
	u.run(exitDiffers, drill...)
	first := u.read(folder + "/report.json")
	contains(t, u.read(folder+"/missing.csv"), "\ne0,", "\ne1,", "\ne3,")

	_, stderr := u.run(exitUsage, drill...)
	contains(t, stderr, "--force")
	db.Exec("RENAME TABLE received TO away")
	u.run(exitUsage, append(drill, "--force")...)
	if u.read(folder+"/report.json") != first {
		t.Error("a refused or failed drill changed the export")
	}

	db.Exec("CREATE TABLE received ENGINE = MergeTree ORDER BY occurred_at AS SELECT * FROM sent")
	stdout, _ = u.run(exitOK, append(drill, "--force", "--json")...)
	if u.read(folder+"/missing.jsonl") != "" || u.read(folder+"/report.json") != stdout {
		t.Error("--force did not replace the export with what --json printed")
	}
	u.leftNothingBehind()
}

func TestExportToS3(t *testing.T) {
	u, _ := withLosses(t)
	bucket := testenv.S3(t)
	u.env = append(u.env, bucket.Env()...)
	stdout, stderr := u.run(exitDiffers, "drill", "--day", day, "--out", bucket.URL+"/a/b")
	contains(t, stdout, "Exported  "+bucket.URL+"/a/b")

	files := decode(t, string(bucket.Read("a/b/report.json"))).Files
	if keys := bucket.Keys(); len(keys) != 19 || len(files) != 18 || files["missing.jsonl"].Rows != 3 || stderr != "" {
		t.Errorf("the bucket holds %v and the report lists %v\n%s", keys, files, stderr)
	}
	for name, file := range files {
		if got := fmt.Sprintf("%x", sha256.Sum256(bucket.Read("a/b/"+name))); got != file.SHA256 {
			t.Errorf("%s has SHA-256 %s, not %s", name, got, file.SHA256)
		}
	}
}

func TestClosedOutputExits3(t *testing.T) {
	u, _ := withLosses(t)
	reader, writer, err := os.Pipe()
	if err != nil || reader.Close() != nil {
		t.Fatal("no closed pipe:", err)
	}
	defer writer.Close()
	for _, line := range []string{"--help", "drill --day " + day, "drill --json --hour " + day + "T02"} {
		cmd := u.command(strings.Fields(line)...)
		cmd.Stdout = writer
		if err := cmd.Run(); cmd.ProcessState.ExitCode() != exitFailed {
			t.Errorf("%s: %v", line, err)
		}
	}
}
