package statement

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"whrecon/internal/recon"
	"whrecon/internal/report"
	"whrecon/internal/store"
	"whrecon/internal/testenv"
)

func listed(t *testing.T, location string) []string {
	t.Helper()
	place, err := store.Open(t.Context(), location)
	must(t, err)
	names, err := place.List(t.Context(), "")
	must(t, err)
	return names
}

func TestFinishedStatementIsLeftAlone(t *testing.T) {
	test := func(t *testing.T, location string) {
		m := newMonth(t)
		m.lose("A & B", "1", "a")
		m.agree("", "EUR", "approved", 1, 1)
		first, slow := m.begin(t, location), m.begin(t, location)
		must(t, first.Publish(t.Context(), m.statement()))

		_, early := Begin(t.Context(), location, m.zone)
		for _, err := range []error{early, slow.Publish(t.Context(), m.statement())} {
			if !errors.Is(err, recon.ErrUsage) {
				t.Errorf("got %v, want a usage error", err)
			}
		}
		want := []string{"A & B/statement.html", "A & B/statement.xlsx", JSONName, WorkbookName, respelled("") + "/statement.html", respelled("") + "/statement.xlsx"}
		if got := listed(t, location); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	t.Run("folder", func(t *testing.T) { test(t, filepath.Join(t.TempDir(), "new")) })
	t.Run("s3", func(t *testing.T) {
		bucket := testenv.S3(t)
		bucket.Setenv()
		test(t, bucket.URL+"/out")
	})
}

func TestUnusablePlaceIsFoundFirst(t *testing.T) {
	for _, location := range []string{"publish_test.go", "ftp://x/y"} {
		if _, err := Begin(t.Context(), location, nil); !errors.Is(err, store.ErrLocation) {
			t.Errorf("%s: %v", location, err)
		}
	}
}

func TestUnsplitPairHasOneWorkbookAndPage(t *testing.T) {
	for events := range 2 {
		m := newMonth(t)
		m.SplitBy = ""
		for range events {
			m.lose("", "1", "a")
		}
		dir := m.publish(t)
		if got := listed(t, dir); !slices.Equal(got, []string{PageName, JSONName, WorkbookName}) {
			t.Errorf("got %q", got)
		}
		if got := tables(t, openWorkbook(t, dir), firstEvents, "Event ID")[0]; len(got) != events {
			t.Errorf("%d events have the rows %v", events, got)
		}
	}
}

// handedOver has the page and every part of the workbook.
func handedOver(t *testing.T, dir string) map[string]string {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join(dir, WorkbookName))
	must(t, err)
	defer archive.Close()
	texts := map[string]string{PageName: readPage(t, dir)}
	for _, file := range archive.File {
		text, err := fs.ReadFile(archive, file.Name)
		must(t, err)
		texts[file.Name] = string(text)
	}
	return texts
}

func TestPartnersFilesDoNotDependOnOthers(t *testing.T) {
	alone, among := newMonth(t), newMonth(t)
	alone.lose("mine", "1250", "a").Delivery = &recon.Delivery{Class: recon.Unanswered, Attempts: 1}
	alone.Only = []recon.Filter{{Dimension: "geo", Values: []string{"DE"}}}

	among.lose("mine", "1250", "a").Delivery = &recon.Delivery{Class: recon.Unanswered, Attempts: 1, Last: recon.Attempt{Error: "key=secret"}}
	among.Only = []recon.Filter{{Dimension: "source", Values: []string{"acme", "mine"}}, {Dimension: "geo", Values: []string{"DE", "FR"}}}
	among.Warnings, among.Notes = []string{"db.postbacks has a TTL"}, []string{"SELECT 1"}
	among.everyPart("acme")
	among.lose("zeta", "1", "a", "key of three parts", "c").OtherID = "z"

	want := handedOver(t, filepath.Join(alone.publish(t), "mine"))
	if diff := cmp.Diff(want, handedOver(t, filepath.Join(among.publish(t), "mine"))); diff != "" {
		t.Error(diff)
	}
}

func TestNothingIsWrittenUnlessTheLinesAddUp(t *testing.T) {
	for name, spoil := range map[string]func(*report.Statement){
		"no line":  func(s *report.Statement) { s.Lines = nil },
		"bridge":   func(s *report.Statement) { s.Lines[0].Bridge = nil },
		"count":    func(s *report.Statement) { s.Lines[0].BridgeEvents = nil },
		"receiver": func(s *report.Statement) { s.Lines[0].Receiver.Minor = s.Lines[0].Sender.Minor },
	} {
		m, dir := newMonth(t), t.TempDir()
		m.lose("acme", "1", "a")
		statement := m.statement()
		spoil(statement)
		if err := m.begin(t, dir).Publish(t.Context(), statement); err == nil || len(listed(t, dir)) > 0 {
			t.Errorf("%s: %v, with the files %q", name, err, listed(t, dir))
		}
	}
}

func TestCancelledRunIsNotFinished(t *testing.T) {
	m, dir := newMonth(t), t.TempDir()
	m.lose("acme", "1", "a")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := m.begin(t, dir).Publish(ctx, m.statement()); !errors.Is(err, context.Canceled) || len(listed(t, dir)) > 0 {
		t.Errorf("%v, with the files %q", err, listed(t, dir))
	}
}

func TestRacingRunsNeverLeaveAMixedStatement(t *testing.T) {
	for range 8 {
		dir := t.TempDir()
		var group sync.WaitGroup
		var runs []func()
		var failures [2]error
		for i := range failures {
			m := newMonth(t)
			m.Pair, m.SplitBy = fmt.Sprint("pair-", i), ""
			files := m.begin(t, dir)
			runs = append(runs, func() { failures[i] = files.Publish(t.Context(), m.statement()) })
		}
		for _, run := range runs {
			group.Go(run)
		}
		group.Wait()
		if failures[0] == nil && failures[1] == nil {
			t.Fatal("both runs succeeded")
		}
		text, err := os.ReadFile(filepath.Join(dir, JSONName))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		files := handedOver(t, dir)
		for _, pair := range []string{"pair-0", "pair-1"} {
			won := strings.Contains(string(text), pair)
			if strings.Contains(files[PageName], pair) != won || strings.Contains(files["xl/worksheets/sheet1.xml"], pair) != won {
				t.Errorf("the files do not belong to %s", text)
			}
		}
	}
}
