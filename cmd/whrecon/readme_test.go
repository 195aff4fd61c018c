package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/xuri/excelize/v2"

	"whrecon/internal/config"
	"whrecon/internal/demo"
	"whrecon/internal/testenv"
)

// readmeOutcomes says how the README's commands end on the demo's data. The
// first whose text a command holds applies, and any other command must exit 0.
var readmeOutcomes = []struct {
	command string
	exit    int
	prints  string
}{
	{"init", exitOK, "payout_minor (minor units)"},
	{"check", exitOK, "shows no problems"},
	{"--only", exitDiffers, "-- rung 5, anti_join"},
	{"a.csv", exitDiffers, "1 missing"},
	{"drill", exitDiffers, "629 missing"},
	{"statement", exitDiffers, "statement.xlsx"},
	{"funnel", exitUsage, "funnels"}, // The demo has only a pair.
	{"trace", exitOK, "46.00 EUR"},
	{"run", exitDiffers, "20251118T02"},
	{"status", exitOK, "3 alerting"},
	{"history", exitOK, "258,498"},
	{"incidents", exitOK, "rate limited"},
	{"--send", exitDiffers, "1 delivered"},
	{"redeliver", exitOK, "would send"},
	{"verify", exitDiffers, "still missing"},
	{"--reply", exitDiffers, "theirs.digest"},
	{"compare", exitDiffers, "629 missing"},
	{"digest", exitOK, "ours.digest"},
	{"", exitOK, ""},
}

// runReadme types the README's commands in order, on the morning after the demo's day.
func runReadme(t *testing.T, demoConfig string) {
	t.Helper()
	var postbacks atomic.Int32
	partner := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { postbacks.Add(1) }))
	defer partner.Close()
	u, bucket := newUser(t), testenv.S3(t)
	// The store is the one that the demo's own commands have filled.
	text := strings.Replace(readFile(t, demoConfig), "store: ", "store: "+filepath.Dir(demoConfig)+"/", 1)
	u.env = slices.Concat(u.env, []string{config.DSNVariable + "=" + regexp.MustCompile(`clickhouse://\S+`).FindString(text)}, bucket.Env())
	writeReadmeFiles(u)

	blanks := strings.NewReplacer("s3://recon", bucket.URL, "EXPORT", bucket.URL+"/acme/latest", "EVENT_ID", demo.LostEvent)
	for _, example := range examplesIn(readFile(t, "../../README.md")) {
		args := shellWords(t, blanks.Replace(example))
		command, _, _ := newRoot().Find(args)
		if command.Name() == "demo" {
			continue // It is running.
		}
		// init writes the config that the others read.
		_ = os.Remove(filepath.Join(u.dir, defaultConfig))
		if command.Name() != "init" {
			u.write(defaultConfig, fmt.Sprintf("%s    redeliver: {url: '%s/?id={event_id}'}\n", text, partner.URL))
		}
		switch {
		case command.Name() == "redeliver":
			// By the real clock the sender's retries are over, and the demo's tables have long been still.
			args = append(args, "--receiver-is-quiet")
		case command.Flags().Lookup("now") != nil:
			args = append(args, "--now", demo.Now)
		}
		for _, want := range readmeOutcomes {
			if strings.Contains(example, want.command) {
				printed, errorText := u.run(want.exit, args...)
				if want.exit == exitUsage {
					printed = errorText
				}
				contains(t, printed, want.prints)
				break
			}
		}
	}
	if postbacks.Load() != 1 {
		t.Errorf("the README's commands sent %d postbacks, and only its canary should go", postbacks.Load())
	}
}

func writeReadmeFiles(u *user) {
	const at = demo.Day + " 12:00:00"
	u.write("acme.key", strings.Repeat("0123456789abcdef", 4))
	u.write("a.csv", "event_id,occurred_at\ne1,"+at+"\ne2,"+at+"\n")
	book := excelize.NewFile()
	for cell, row := range map[string][]string{"A1": {"event_id", "occurred_at"}, "A2": {"e1", at}} {
		if err := book.SetSheetRow("Sheet1", cell, &row); err != nil {
			u.t.Fatal(err)
		}
	}
	if err := book.SaveAs(filepath.Join(u.dir, "b.xlsx")); err != nil {
		u.t.Fatal(err)
	}
}
